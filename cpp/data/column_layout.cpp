#include "data/column_layout.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/borders.h"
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

void sort_numbers(std::vector<double>& values) {
  if (!values.empty()) radix_sort(values, [](double value) { return number_key(value); });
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

std::vector<double> sample_values(const Column& source, RowSelection all_rows,
                                  std::span<const RowIndex> sample, std::size_t border_count,
                                  Feature& feature) {
  const RowSelection sampled{{0, sample.size()}, sample.data()};
  feature.origin = choose_origin(source, sampled);
  std::vector<double> values(sample.size());
  read_numbers(source, sampled, feature.origin, values.data());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  sort_numbers(values);
  if (sample.size() == all_rows.size() || !has_few_values(values, border_count)) return values;

  const double lowest = values.empty() ? HUGE_VAL : values.front();
  const double highest = values.empty() ? -HUGE_VAL : values.back();
  const std::size_t limit = values.size() + sample.size() / kSampleRowsPerExtreme;
  std::array<double, 1024> tile;
  for (std::size_t index = 0; index < ceil_div(all_rows.size(), tile.size()); ++index) {
    const RowSelection rows = all_rows.slice(nth_block(index, tile.size(), all_rows.size()));
    read_numbers(source, rows, feature.origin, tile.data());
    for (const double value : std::span(tile).first(rows.size())) {
      if ((value < lowest || value > highest) && values.size() < limit) values.push_back(value);
    }
  }
  sort_numbers(values);
  return values;
}

ColumnLayout choose_layout(const Feature& feature, std::span<const double> values,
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
  layout.borders = choose_borders(values, std::min(options.border_count, kMaxBorders));
  layout.bin_count = layout.borders.size() + 2;
  for (std::size_t i = 0; i < values.size(); ++i)
    layout.distinct_values += i == 0 || values[i] != values[i - 1] ? 1 : 0;
  if (!values.empty()) {
    const auto above = std::ranges::lower_bound(layout.borders, values[values.size() / 2]);
    layout.median_bin = static_cast<std::size_t>(above - layout.borders.begin()) + 1;
  }
  return layout;
}

}  // namespace tabbyboost
