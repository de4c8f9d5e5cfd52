// What the training rows decide about how a column is binned.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/borders.h"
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
  std::size_t bin_count = 0;        ///< 0 if the column has ids instead of bins.
};

/// How many of a table's rows its borders are chosen from, at most.
std::size_t border_sample_size(std::size_t border_count);

/// One row at random from each of `size` equal runs. The fit's seed plays no part, so that fits
/// with any seed can share one binning.
std::vector<RowIndex> sample_rows(RowSelection rows, std::size_t size);

/// The rows that borders are chosen from. Only the ratios of weights matter.
class RowSample {
 public:
  /// Draws about `size` of the `rows`. `weights` has one for each row of their table, or none.
  RowSample(RowSelection rows, std::span<const double> weights, std::size_t size);

  bool is_whole() const { return drawn_.size() == rows_.size(); }

  /// Sets the feature's origin, and reads the sample. A column of few values also gives the rare
  /// ones that lie outside the sample's range.
  ValueSample read(const Column& source, std::size_t border_count, Feature& feature) const;
  /// The weight that a value stands for if `read` gives none. The heaviest row weighs 1.
  double even_weight() const {
    return static_cast<double>(rows_.size()) / static_cast<double>(drawn_.size());
  }

 private:
  double weight_of(std::size_t row) const { return weights_[row] / heaviest_; }
  void draw_by_weight(std::size_t size);
  void add_outer_values(const Column& source, double origin, ValueSample& sample) const;

  RowSelection rows_;
  std::span<const double> weights_;  ///< Empty if all are equal.
  double heaviest_ = 0;
  std::vector<RowIndex> drawn_;
  std::vector<double> drawn_weights_;  ///< The weight that each drawn row stands for.
};

/// A categorical feature needs its levels, and a numeric one its `sample`.
ColumnLayout choose_layout(const Feature& feature, const ValueSample& sample,
                           const BinningOptions& options);

}  // namespace tabbyboost
