#include "tree/sparse_columns.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace tabbyboost {
namespace {

DerivativeSum unpack(PackedSum sum) {
  return {static_cast<double>(static_cast<std::int32_t>(sum >> 32)),
          static_cast<double>(static_cast<std::uint32_t>(sum))};
}

}  // namespace

/// A column's gain is that of setting apart both its lower and its higher stored values.
void SparseColumns::add_gains(std::span<const FeatureIndex> features, const Sample& sample,
                              const Sample::Channel& channel, double l2, std::span<double> gains) {
  constexpr std::size_t kColumnsPerTask = 128;
  PackedSum* by_row = scratch(by_row_, table_.rows);
  std::fill_n(by_row, table_.rows, 0);
  PackedSum total = 0;
  const std::size_t end = sample.shards[channel.shards.end - 1].end;
  for (std::size_t entry = sample.shards[channel.shards.begin].begin; entry < end; ++entry)
    total += by_row[sample.rows[entry]] = channel.derivatives[entry];
  const double mean = unpack(total).gradient / (unpack(total).hessian + l2);
  const auto gain = [=](DerivativeSum sum) {
    const double excess = sum.gradient - mean * sum.hessian;
    return excess * excess / (sum.hessian + l2);
  };
  pool_.for_each(ceil_div(features.size(), kColumnsPerTask), [&](std::size_t task, std::size_t) {
    const Range places = nth_block(task, kColumnsPerTask, features.size());
    for (std::size_t place = places.begin; place < places.end; ++place) {
      const BinnedColumn& column = table_.columns[features[place]];
      const std::size_t middle = column.bin_count / 2;
      PackedSum all = 0;
      PackedSum higher = 0;
      for (std::size_t entry = 0; entry < column.stored_rows.size(); ++entry) {
        const PackedSum own = by_row[column.stored_rows[entry]];
        all += own;
        higher += own * (column.bins[entry] > middle ? 1 : 0);
      }
      gains[place] += gain(unpack(higher)) + gain(unpack(all - higher));
    }
  });
}

std::vector<FeatureIndex> SparseColumns::most_promising(std::span<const FeatureIndex> features,
                                                        std::size_t count,
                                                        std::span<const double> weights,
                                                        const Sample& sample, double l2) {
  if (features.size() <= count) return {features.begin(), features.end()};
  std::vector<double> gains(features.size());
  for (const Sample::Channel& channel : sample.channels)
    add_gains(features, sample, channel, sample.fixed_point_l2(l2), gains);
  for (std::size_t place = 0; place < features.size() && !weights.empty(); ++place)
    gains[place] *= weights[features[place]];
  std::vector<FeatureIndex> best(features.size());
  std::iota(best.begin(), best.end(), 0);
  std::ranges::partial_sort(best, best.begin() + static_cast<std::ptrdiff_t>(count), std::greater{},
                            [&](FeatureIndex place) { return std::pair(gains[place], place); });
  best.resize(count);
  for (FeatureIndex& place : best) place = features[place];
  return best;
}

BinView SparseColumns::bins_of(FeatureIndex feature) {
  const BinnedColumn& column = table_.columns[feature];
  if (!column.is_sparse()) return column.view();
  const auto place = static_cast<std::size_t>(std::ranges::find(spread_features_, feature) -
                                              spread_features_.begin());
  if (place == spread_features_.size()) {
    spread_features_.push_back(feature);
    spread_bins_.resize(std::max(spread_bins_.size(), place + 1));
    Buffer<std::uint8_t>& bins = spread_bins_[place];
    bins.assign(table_.rows, column.zero_bin);
    for (std::size_t entry = 0; entry < column.stored_rows.size(); ++entry)
      bins[column.stored_rows[entry]] = column.bins[entry];
  }
  return {spread_bins_[place].data(), false};
}

}  // namespace tabbyboost
