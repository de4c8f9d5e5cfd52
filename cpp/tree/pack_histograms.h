// The histograms of one pack, for every node and channel. A pack is up to `kPackWidth` columns
// whose bins are interleaved, so that one pass over the rows serves them all. This is all the work
// on rows that a split search needs; scoring sees only the running sums that come out.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "support/buffer.h"
#include "tree/partition.h"
#include "tree/sample.h"

namespace tabbyboost {

class PackHistograms {
 public:
  /// One thread's scratch space.
  struct Workspace {
    Buffer<PackedSum> histogram;
    Buffer<CumulativeBin> cumulative;
  };

  /// How the histograms at one depth are computed. The sums are exact, so every plan gives the
  /// same.
  struct Plan {
    bool keep = false;      ///< Whether to store the histograms for the next depth.
    std::size_t parts = 0;  ///< Tasks that share the rows through `build_part`; 0 for none.
  };

  /// Starts a tree on up to `kPackWidth` columns, all narrow or all wide.
  void start(const Sample& sample, const Partition& partition, std::span<const BinView> columns,
             std::size_t bins);

  /// The bytes of one histogram for each node and channel.
  std::size_t depth_bytes() const {
    return partition_->node_count() * sample_->channels.size() * bins_ * sizeof(CumulativeBin);
  }
  /// Roughly how many entries the coming depth adds to histograms. Where the parents' histograms
  /// were kept, only the smaller children are built, and the larger come by subtraction.
  std::size_t depth_cost() const { return has_parents_ ? sample_->size / 3 : sample_->size; }

  void start_depth(Plan plan);
  void build_part(std::size_t part);
  /// Adds one of `slices` equal slices of the other parts to the first. If the caller does not do
  /// that for all the slices, and then call `finish_merging`, `family` merges what it needs.
  void merge_slice(std::size_t slice, std::size_t slices);
  void finish_merging() { plan_.parts = std::min<std::size_t>(plan_.parts, 1); }

  /// The number of cells in the histograms that are built from rows at this depth.
  std::size_t built_cells() const {
    return (partition_->node_count() - first_built_) * sample_->channels.size() * bins_ *
           kPackWidth;
  }
  /// Moves those histograms to the zeroed `totals`, where the workers' can be added to them.
  void move_built_to(PackedSum* totals, Workspace& space);

  /// The running sums of a parent's larger child (or of itself, if it did not split) and of its
  /// smaller child (or null). They are valid until `space` is used again with the same `slot`.
  std::array<const CumulativeBin*, 2> family(std::size_t parent, std::size_t channel,
                                             std::size_t slot, Workspace& space);
  void finish_depth();

  /// Whether the histograms of the depth before are stored.
  bool has_parents() const { return has_parents_; }
  /// Has the next depth built from rows alone, as it must be if a depth is skipped or repeated.
  void forget_parents() { has_parents_ = false; }

  BinView packed() const { return {packed_.data(), columns_[0].wide}; }

 private:
  void interleave(std::size_t shard);
  void add_entries(std::size_t shard, std::size_t node, std::size_t channel,
                   PackedSum* histogram) const;
  std::size_t built_offset(std::size_t node, std::size_t channel) const;
  PackedSum* partial(std::size_t part, std::size_t node, std::size_t channel);
  PackedSum* collect(std::size_t node, std::size_t channel, Workspace& space);
  CumulativeBin* stored(std::size_t node, std::size_t channel);

  const Sample* sample_ = nullptr;
  const Partition* partition_ = nullptr;
  std::array<BinView, kPackWidth> columns_ = {};
  std::size_t width_ = 0;
  std::size_t bins_ = 0;

  Plan plan_;
  bool is_packed_ = false;
  bool has_parents_ = false;
  std::size_t first_built_ = 0;  ///< Earlier nodes come by subtraction.
  PackedSum* totals_ = nullptr;
  Buffer<std::uint8_t> packed_;
  Buffer<CumulativeBin> stored_;
  Buffer<PackedSum> partials_;
};

}  // namespace tabbyboost
