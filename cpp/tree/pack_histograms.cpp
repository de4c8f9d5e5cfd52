#include "tree/pack_histograms.h"

#include <algorithm>

namespace tabbyboost {

void PackHistograms::start(const Sample& sample, const Partition& partition,
                           std::span<const BinView> columns, std::size_t bins) {
  sample_ = &sample;
  partition_ = &partition;
  std::ranges::copy(columns, columns_.begin());
  width_ = columns.size();
  bins_ = bins;
  is_packed_ = has_parents_ = false;
  scratch(packed_, sample.size * kPackWidth * (columns[0].wide ? 2 : 1));
}

void PackHistograms::start_depth(Plan plan) {
  plan_ = plan;
  totals_ = nullptr;
  first_built_ = has_parents_ ? partition_->parent_count() : 0;
  const std::size_t node_bins = sample_->channels.size() * bins_;
  if (plan.keep && stored_.size() < partition_->node_count() * node_bins) {
    stored_.resize(partition_->node_count() * node_bins);
  }
  zeroed_scratch(partials_, plan.parts * built_cells());
}

void PackHistograms::finish_depth() {
  is_packed_ = true;
  has_parents_ = plan_.keep;
}

void PackHistograms::interleave(std::size_t shard) {
  const Range entries = sample_->shards[shard];
  kernels().pack_columns(columns_.data(), width_, sample_->rows.data() + entries.begin,
                         entries.size(),
                         packed_.data() + entries.begin * kPackWidth * (columns_[0].wide ? 2 : 1));
}

void PackHistograms::add_entries(std::size_t shard, std::size_t node, std::size_t channel,
                                 PackedSum* histogram) const {
  const std::span entries = partition_->entries(shard, node);
  if (entries.empty()) return;
  const std::size_t first = sample_->shards[shard].begin;
  const bool wide = columns_[0].wide;
  kernels().add_to_histogram({packed_.data() + first * kPackWidth * (wide ? 2 : 1), wide}, width_,
                             sample_->channels[channel].derivatives.data() + first, entries.data(),
                             entries.size(), histogram);
}

std::size_t PackHistograms::built_offset(std::size_t node, std::size_t channel) const {
  return ((node - first_built_) * sample_->channels.size() + channel) * bins_ * kPackWidth;
}

PackedSum* PackHistograms::partial(std::size_t part, std::size_t node, std::size_t channel) {
  return partials_.data() + part * built_cells() + built_offset(node, channel);
}

CumulativeBin* PackHistograms::stored(std::size_t node, std::size_t channel) {
  return stored_.data() + (node * sample_->channels.size() + channel) * bins_;
}

void PackHistograms::build_part(std::size_t part) {
  const Range shards = nth_part(part, plan_.parts, sample_->shards.size());
  for (std::size_t shard = shards.begin; shard < shards.end; ++shard) {
    if (!is_packed_) interleave(shard);
    for (std::size_t channel = 0; channel < sample_->channels.size(); ++channel) {
      if (!sample_->channels[channel].shards.contains({shard, shard + 1})) continue;
      for (std::size_t node = first_built_; node < partition_->node_count(); ++node) {
        add_entries(shard, node, channel, partial(part, node, channel));
      }
    }
  }
}

void PackHistograms::merge_slice(std::size_t slice, std::size_t slices) {
  const Range bins = nth_part(slice, slices, built_cells() / kPackWidth);
  for (std::size_t part = 1; part < plan_.parts; ++part) {
    PackedSum* first = partials_.data() + bins.begin * kPackWidth;
    kernels().move_histogram(first + part * built_cells(), bins.size() * kPackWidth, first);
  }
}

void PackHistograms::move_built_to(PackedSum* totals, Workspace& space) {
  for (std::size_t node = first_built_; node < partition_->node_count(); ++node) {
    for (std::size_t channel = 0; channel < sample_->channels.size(); ++channel) {
      kernels().move_histogram(collect(node, channel, space), bins_ * kPackWidth,
                               totals + built_offset(node, channel));
    }
  }
  totals_ = totals;
}

PackedSum* PackHistograms::collect(std::size_t node, std::size_t channel, Workspace& space) {
  if (totals_ != nullptr) return totals_ + built_offset(node, channel);
  const std::size_t cells = bins_ * kPackWidth;
  if (plan_.parts > 0) {
    PackedSum* total = partial(0, node, channel);
    for (std::size_t part = 1; part < plan_.parts; ++part) {
      kernels().move_histogram(partial(part, node, channel), cells, total);
    }
    return total;
  }
  if (!is_packed_) {
    for (std::size_t shard = 0; shard < sample_->shards.size(); ++shard) interleave(shard);
    is_packed_ = true;
  }
  PackedSum* histogram = zeroed_scratch(space.histogram, cells);
  const Range shards = sample_->channels[channel].shards;
  for (std::size_t shard = shards.begin; shard < shards.end; ++shard) {
    add_entries(shard, node, channel, histogram);
  }
  return histogram;
}

std::array<const CumulativeBin*, 2> PackHistograms::family(std::size_t parent, std::size_t channel,
                                                           std::size_t slot, Workspace& space) {
  CumulativeBin* temporary = scratch(space.cumulative, 4 * bins_) + 2 * slot * bins_;
  CumulativeBin* larger = has_parents_ || plan_.keep ? stored(parent, channel) : temporary;
  if (!has_parents_) kernels().cumulate(collect(parent, channel, space), bins_, larger, nullptr);

  const std::size_t child = partition_->child_of(parent);
  if (child == Partition::kNoChild) return {larger, nullptr};
  CumulativeBin* smaller = plan_.keep ? stored(child, channel) : temporary + bins_;
  kernels().cumulate(collect(child, channel, space), bins_, smaller,
                     has_parents_ ? larger : nullptr);
  return {larger, smaller};
}

}  // namespace tabbyboost
