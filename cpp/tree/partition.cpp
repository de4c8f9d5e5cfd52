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
  team_.for_each(sample.shards.size(), [&](std::size_t shard, std::size_t) {
    const Range range = sample.shards[shard];
    std::iota(entries + range.begin, entries + range.end, std::uint16_t{0});
    shards_[shard].runs.assign(1, {0, static_cast<std::uint16_t>(range.size())});
  });
}

template <class Bin>
void Partition::split_shard(std::size_t shard, const Bin* bins, BinTest test, std::uint16_t* space) {
  const std::size_t first = sample_->shards[shard].begin;
  std::uint16_t* entries = entries_.data() + first;
  bins += first * kGroupWidth;
  const unsigned low = test.low;
  const unsigned width = test.high - low;
  Shard& own = shards_[shard];
  own.middles.clear();
  for (const Run run : own.runs) {
    // Each entry is written to both sides and kept on one, so there is no branch to mispredict.
    std::size_t middle = run.begin;
    for (std::size_t place = run.begin; place < run.end; ++place) {
      const std::uint16_t entry = entries[place];
      entries[middle] = space[place - middle] = entry;
      middle += bins[entry * kGroupWidth] - low <= width ? 1 : 0;
    }
    std::copy_n(space, run.end - middle, entries + middle);
    own.middles.push_back(static_cast<std::uint16_t>(middle));
  }
}

void Partition::split(BinView packed, std::size_t lane, BinTest test) {
  team_.for_each(sample_->shards.size(), [&](std::size_t shard, std::size_t member) {
    std::uint16_t* space = scratch(spaces_[member], sample_->shards[shard].size());
    if (packed.wide) {
      split_shard(shard, static_cast<const std::uint16_t*>(packed.data) + lane, test, space);
    } else {
      split_shard(shard, static_cast<const std::uint8_t*>(packed.data) + lane, test, space);
    }
  });
  add_children();
}

void Partition::add_children() {
  const std::span shards = std::span(shards_).first(sample_->shards.size());
  children_.assign(node_count_, kNoChild);
  for (std::size_t node = 0; node < children_.size(); ++node) {
    std::size_t inside = 0;
    std::size_t outside = 0;
    for (const Shard& shard : shards) {
      inside += std::size_t{shard.middles[node]} - shard.runs[node].begin;
      outside += std::size_t{shard.runs[node].end} - shard.middles[node];
    }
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
