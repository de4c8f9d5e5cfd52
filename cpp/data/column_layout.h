// What the training rows decide about how a column is binned.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/column.h"
#include "data/feature.h"

namespace tabbyboost {

/// Bin 0 is for missing values, so 65,536 bins leave room for this many borders.
inline constexpr std::size_t kMaxBorders = 65534;

struct BinningOptions {
  std::size_t border_count = 0;
  std::size_t one_hot_max_size = 0;
};

struct ColumnLayout {
  /// Numeric: bin 0 is missing, and bin b holds the values in (borders[b - 2], borders[b - 1]].
  std::vector<double> borders;
  bool has_missing = false;
  std::size_t median_bin = 1;  ///< Where a missing value goes if training met none.

  // Categorical. A one-hot column's ids are its bins.
  bool is_one_hot = false;
  std::size_t seen_levels = 0;  ///< The missing value included.

  std::size_t distinct_values = 0;  ///< Levels, or numbers in the sample that gave the borders.
  std::size_t bin_count = 0;  ///< 0 if the column has ids instead of bins.
};

/// How many of a table's rows its borders are chosen from, at most.
std::size_t border_sample_size(std::size_t border_count);

/// One row at random from each of `size` equal runs. The fit's seed plays no part, so that fits
/// with any seed can share one binning.
std::vector<RowIndex> sample_rows(RowSelection rows, std::size_t size);

/// Sets the feature's origin, and returns the sample's values in order, with no missing values. A
/// column of few values also gives the rare ones that lie outside the sample's range.
std::vector<double> sample_values(const Column& source, RowSelection all_rows,
                                  std::span<const RowIndex> sample, std::size_t border_count,
                                  Feature& feature);

/// A categorical feature needs its levels, and a numeric one its ascending `values`.
ColumnLayout choose_layout(const Feature& feature, std::span<const double> values,
                           const BinningOptions& options);

}  // namespace tabbyboost
