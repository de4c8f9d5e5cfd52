#include "data/sparse_binning.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "data/sentinels.h"

namespace tabbyboost {
namespace {

/// A narrower table is quick enough as it is, and then gives the model that its dense form does.
constexpr std::size_t kLeastSparseWidth = 257;
constexpr std::size_t kLeastRowsPerStoredValue = 16;
constexpr std::size_t kMostSparseBorders = 254;  ///< So that a bin is a byte.

/// Calls `work(place, value)` for the values that are not 0, with their places among the `rows`.
void for_each_nonzero(const Column& source, RowSelection rows, const auto& work) {
  std::vector<double> values(source.stored_rows ? source.stored_rows->size() : rows.size());
  Column stored = source;
  stored.stored_rows.reset();
  read_numbers(stored, source.stored_rows ? RowSelection{{0, values.size()}} : rows, 0,
               values.data());
  for (std::size_t entry = 0; entry < values.size(); ++entry) {
    if (values[entry] == 0) continue;
    const auto row =
        source.stored_rows ? static_cast<std::size_t>((*source.stored_rows)[entry]) : rows[entry];
    const std::size_t place = rows.count_below(row);
    if (place < rows.size() && rows[place] == row) work(place, values[entry]);
  }
}

std::uint8_t bin_of(std::span<const double> borders, double value) {
  if (std::isnan(value)) return 0;
  return static_cast<std::uint8_t>(std::ranges::lower_bound(borders, value) - borders.begin() + 1);
}

}  // namespace

bool stays_sparse(const Table& source, std::size_t index) {
  const auto& stored = source.columns[index].stored_rows;
  return source.columns.size() >= kLeastSparseWidth && stored &&
         stored->size() * kLeastRowsPerStoredValue <= source.rows;
}

BinnedColumn bin_sparse_column(const Column& source, RowSelection rows, Feature& feature,
                               BinningOptions options) {
  ValueSample sample;
  std::size_t zeros = rows.size();
  for_each_nonzero(source, rows, [&](std::size_t, double value) {
    --zeros;
    feature.had_missing |= std::isnan(value);
    if (!std::isnan(value)) sample.values.push_back(value);
  });
  // Two heavy values stand for all the zeros, since one would look like a rare value.
  if (zeros > 0) sample.values.insert(sample.values.end(), 2, 0);
  std::ranges::sort(sample.values);
  for (const double value : sample.values)
    sample.weights.push_back(value == 0 ? static_cast<double>(zeros) / 2 : 1);
  sample.extremes = extremes_of(sample.values);
  options.border_count = std::min(options.border_count, kMostSparseBorders);
  BinnedColumn column{choose_layout(feature, sample, options), {}, {}};
  column.has_missing = feature.had_missing;
  column.zero_bin = bin_of(column.borders, 0);
  column.stored_rows.reserve(rows.size() - zeros);
  column.bins.reserve(rows.size() - zeros);
  append_sparse_rows(source, rows, 0, column);
  return column;
}

void append_sparse_rows(const Column& source, RowSelection rows, std::size_t first,
                        BinnedColumn& column) {
  for_each_nonzero(source, rows, [&](std::size_t place, double value) {
    column.stored_rows.push_back(static_cast<RowIndex>(first + place));
    column.bins.push_back(bin_of(column.borders, value));
  });
}

BinnedColumn move_sparse_rows(const BinnedColumn& column, std::span<const RowIndex> places) {
  std::vector<std::pair<RowIndex, std::uint8_t>> entries;
  entries.reserve(column.bins.size());
  for (std::size_t entry = 0; entry < column.bins.size(); ++entry) {
    if (const RowIndex place = places[column.stored_rows[entry]]; place != kNoPlace)
      entries.emplace_back(place, column.bins[entry]);
  }
  std::ranges::sort(entries);
  BinnedColumn moved{column,
                     Buffer<std::uint8_t>(entries.size()),
                     {},
                     Buffer<RowIndex>(entries.size()),
                     column.zero_bin};
  for (std::size_t entry = 0; entry < entries.size(); ++entry)
    std::tie(moved.stored_rows[entry], moved.bins[entry]) = entries[entry];
  return moved;
}

}  // namespace tabbyboost
