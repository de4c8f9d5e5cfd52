#include "data/column_layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "data/sentinels.h"
#include "support/radix_sort.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

// Borders are chosen from a sample with this many rows for each border, within these bounds.
constexpr std::size_t kSampleRowsPerBorder = 256;
constexpr std::size_t kLeastSampleRows = 65536;
constexpr std::size_t kMostSampleRows = 1 << 20;

// A column has few values if they need at most one in so many of the borders. The sample may have
// missed its rare extremes, so those are added: at most one for so many sampled rows.
constexpr std::size_t kBordersPerFewValue = 8;
constexpr std::size_t kSampleRowsPerExtreme = 16;

/// Drops the missing values, and sorts the others together with their weights.
void sort_present(ValueSample& sample) {
  std::vector<double>& values = sample.values;
  if (sample.weights.empty()) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return radix_sort(values, [](double value) { return number_key(value); });
  }
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) pairs.emplace_back(values[i], sample.weights[i]);
  }
  radix_sort(pairs, [](const auto& pair) { return number_key(pair.first); });
  values.resize(pairs.size());
  sample.weights.resize(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) std::tie(values[i], sample.weights[i]) = pairs[i];
}

bool has_few_values(std::span<const double> sorted, std::size_t border_count) {
  std::size_t steps = 0;
  for (std::size_t i = 1; i < sorted.size() && steps <= border_count / kBordersPerFewValue; ++i)
    steps += sorted[i] != sorted[i - 1] ? 1 : 0;
  return steps <= border_count / kBordersPerFewValue;
}

}  // namespace

std::size_t border_sample_size(std::size_t border_count) {
  return std::clamp(kSampleRowsPerBorder * border_count, kLeastSampleRows, kMostSampleRows);
}

std::vector<RowIndex> sample_rows(RowSelection rows, std::size_t size) {
  std::vector<RowIndex> sample(std::min(rows.size(), size));
  Random random = Random(0).fork(Purpose::kBorders);
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const Range run = nth_part(i, sample.size(), rows.size());
    sample[i] = static_cast<RowIndex>(rows[run.begin + random.below(run.size())]);
  }
  return sample;
}

RowSample::RowSample(RowSelection rows, std::span<const double> weights, std::size_t size)
    : rows_(rows) {
  double lightest = HUGE_VAL;
  for (std::size_t i = 0; i < rows.size() && !weights.empty(); ++i) {
    lightest = std::min(lightest, weights[rows[i]]);
    heaviest_ = std::max(heaviest_, weights[rows[i]]);
  }
  if (lightest < heaviest_) {
    weights_ = weights;
    draw_by_weight(size);
  } else {
    drawn_ = sample_rows(rows, size);
  }
}

/// Half the draws go by weight, so that heavy rows are met however few they are. The others go by
/// row, for the columns in which the heavy rows are missing or all alike.
void RowSample::draw_by_weight(std::size_t size) {
  double total = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) total += weight_of(rows_[i]);
  const double per_row = static_cast<double>(size) / 2 / static_cast<double>(rows_.size());
  const double per_weight = static_cast<double>(size) / 2 / total;
  // The chances are laid end to end, and one point is drawn in each unit of their length.
  Random random = Random(0).fork(Purpose::kBorders);
  double length = 0;
  double point = random.uniform();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double weight = weight_of(rows_[i]);
    const double chance = per_row + per_weight * weight;
    double copies = 1;
    if (chance < 1 && size < rows_.size()) {
      length += chance;
      copies = 0;
      while (point < length) {
        copies += 1 / chance;
        point = std::floor(point) + 1 + random.uniform();
      }
    }
    if (copies == 0) continue;
    drawn_.push_back(static_cast<RowIndex>(rows_[i]));
    drawn_weights_.push_back(copies * weight);
  }
}

ValueSample RowSample::read(const Column& source, std::size_t border_count,
                            Feature& feature) const {
  const RowSelection drawn{{0, drawn_.size()}, drawn_.data()};
  feature.origin = choose_origin(source, drawn);
  ValueSample sample{std::vector<double>(drawn_.size()), drawn_weights_, {}};
  read_numbers(source, drawn, feature.origin, sample.values.data());
  sort_present(sample);
  if (!is_whole() && has_few_values(sample.values, border_count))
    add_outer_values(source, feature.origin, sample);
  sample.extremes = extremes_of(sample.values);
  return sample;
}

void RowSample::add_outer_values(const Column& source, double origin, ValueSample& sample) const {
  std::vector<double>& values = sample.values;
  const double lowest = values.empty() ? HUGE_VAL : values.front();
  const double highest = values.empty() ? -HUGE_VAL : values.back();
  const std::size_t limit = values.size() + drawn_.size() / kSampleRowsPerExtreme;
  std::array<double, kTileRows> tile;
  for (std::size_t index = 0; index < ceil_div(rows_.size(), tile.size()); ++index) {
    const RowSelection rows = rows_.slice(nth_block(index, tile.size(), rows_.size()));
    read_numbers(source, rows, origin, tile.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if ((tile[i] < lowest || tile[i] > highest) && values.size() < limit) {
        values.push_back(tile[i]);
        if (!weights_.empty()) sample.weights.push_back(weight_of(rows[i]));
      }
    }
  }
  if (!std::ranges::is_sorted(values)) sort_present(sample);
}

ColumnLayout choose_layout(const Feature& feature, const ValueSample& sample,
                           const BinningOptions& options) {
  ColumnLayout layout;
  if (feature.is_categorical) {
    layout.has_missing = feature.had_missing;
    layout.seen_levels = feature.levels.size() + (layout.has_missing ? 1U : 0U);
    layout.is_one_hot = layout.seen_levels <= std::max<std::size_t>(options.one_hot_max_size, 1);
    layout.distinct_values = layout.seen_levels;
    layout.bin_count = layout.is_one_hot ? feature.levels.id_count() : 0;
    return layout;
  }
  layout.borders = choose_borders(sample, std::min(options.border_count, kMaxBorders));
  layout.bin_count = layout.borders.size() + 2;
  const auto& values = sample.values;
  for (std::size_t i = 0; i < values.size(); ++i)
    layout.distinct_values += i == 0 || values[i] != values[i - 1] ? 1 : 0;
  if (!values.empty()) {
    const auto above = std::ranges::lower_bound(layout.borders, median_of(sample));
    layout.median_bin = static_cast<std::size_t>(above - layout.borders.begin()) + 1;
  }
  return layout;
}

}  // namespace tabbyboost
