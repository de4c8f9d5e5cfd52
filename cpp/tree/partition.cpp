#include "tree/partition.h"

#include <algorithm>
#include <numeric>

namespace tabbyboost {

void Partition::start(const Sample& sample) {
  sample_ = &sample;
  node_count_ = 1;
  children_.assign(1, kNoChild);
  std::uint16_t* entries = scratch(entries_, sample.size);
  shards_.resize(std::max(shards_.size(), sample.shards.size()));
  pool_.for_each(sample.shards.size(), [&](std::size_t shard, std::size_t) {
    const Range range = sample.shards[shard];
    std::iota(entries + range.begin, entries + range.end, std::uint16_t{0});
    shards_[shard].runs.assign(1, {0, static_cast<std::uint16_t>(range.size())});
  });
}

void Partition::split(BinView packed, std::size_t lane, BinTest test) {
  pool_.for_each(sample_->shards.size(), [&](std::size_t index, std::size_t thread_index) {
    const Range range = sample_->shards[index];
    std::uint16_t* space = scratch(spaces_[thread_index], range.size());
    const std::size_t offset = (range.begin * kPackWidth + lane) * (packed.wide ? 2 : 1);
    const BinView column{static_cast<const std::uint8_t*>(packed.data) + offset, packed.wide};
    Shard& shard = shards_[index];
    shard.middles.assign(shard.runs.size(), 0);
    for (std::size_t node = 0; node < shard.runs.size(); ++node) {
      const Run run = shard.runs[node];
      const std::size_t inside =
          run.begin == run.end
              ? 0
              : kernels().split_entries(column, test, &entries_[range.begin + run.begin],
                                        run.end - run.begin, space);
      shard.middles[node] = static_cast<std::uint16_t>(run.begin + inside);
    }
  });
  add_children();
}

void Partition::add_children() {
  const std::span shards = std::span(shards_).first(sample_->shards.size());
  children_.assign(node_count_, kNoChild);
  sizes_.assign(2 * children_.size(), 0);
  for (const Shard& shard : shards) {
    for (std::size_t node = 0; node < children_.size(); ++node) {
      sizes_[2 * node] += std::size_t{shard.middles[node]} - shard.runs[node].begin;
      sizes_[2 * node + 1] += std::size_t{shard.runs[node].end} - shard.middles[node];
    }
  }
  sample_->workers.add_up(sizes_);
  for (std::size_t node = 0; node < children_.size(); ++node) {
    const std::size_t inside = sizes_[2 * node];
    const std::size_t outside = sizes_[2 * node + 1];
    if (inside == 0 || outside == 0) continue;
    children_[node] = node_count_++;
    for (Shard& shard : shards) {
      const Run front{shard.runs[node].begin, shard.middles[node]};
      const Run back{shard.middles[node], shard.runs[node].end};
      shard.runs[node] = inside < outside ? back : front;
      shard.runs.push_back(inside < outside ? front : back);
    }
  }
}

}  // namespace tabbyboost
