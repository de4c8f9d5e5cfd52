// Which entries of the sample are in each leaf of the growing tree.
//
// Only leaves with entries are kept, as nodes. When a node splits, its larger child keeps its
// number and its histograms, and the smaller child becomes a new node.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/thread_pool.h"
#include "tree/sample.h"

namespace tabbyboost {

class Partition {
 public:
  static constexpr std::size_t kNoChild = 0;

  explicit Partition(ThreadPool& pool) : pool_(pool), spaces_(pool.size()) {}

  /// Puts the whole sample in one node.
  void start(const Sample& sample);
  /// Splits every node by one column of a pack.
  void split(BinView packed, std::size_t lane, BinTest test);

  std::size_t node_count() const { return node_count_; }
  /// The nodes that there were before the last split.
  std::size_t parent_count() const { return children_.size(); }
  /// The new node that the last split took from `parent`, or `kNoChild`.
  std::size_t child_of(std::size_t parent) const { return children_[parent]; }

  /// The node's entries in a shard, counted from the shard's first.
  std::span<const std::uint16_t> entries(std::size_t shard, std::size_t node) const {
    const Run run = shards_[shard].runs[node];
    return {entries_.data() + sample_->shards[shard].begin + run.begin,
            entries_.data() + sample_->shards[shard].begin + run.end};
  }

 private:
  struct Run {
    std::uint16_t begin;
    std::uint16_t end;
  };
  struct alignas(kCacheLine) Shard {
    std::vector<Run> runs;
    std::vector<std::uint16_t> middles;
  };

  void add_children();

  ThreadPool& pool_;
  const Sample* sample_ = nullptr;
  Buffer<std::uint16_t> entries_;
  std::vector<Shard> shards_;
  std::size_t node_count_ = 0;
  std::vector<std::size_t> children_;
  std::vector<std::size_t> sizes_;  ///< By node, the entries inside the test and outside it.
  std::vector<Buffer<std::uint16_t>> spaces_;
};

}  // namespace tabbyboost
