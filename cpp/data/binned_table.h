// The form in which training sees a table: bins for numeric columns, dense ids for categorical
// ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/column.h"
#include "data/feature.h"
#include "simd/kernels.h"
#include "support/buffer.h"
#include "support/team.h"

namespace tabbyboost {

/// Bin 0 is for missing values, so 65,536 bins leave room for this many borders.
inline constexpr std::size_t kMaxBorders = 65534;

/// What the training rows decide about a column.
struct ColumnLayout {
  // Numeric: bin 0 is missing, and bin b holds the values above borders[b - 2] up to borders[b -
  // 1].
  std::vector<double> borders;
  bool has_missing = false;
  std::size_t median_bin = 1;  ///< Where a missing value goes if training met none.

  // Categorical. A one-hot column's ids are its bins.
  bool is_one_hot = false;
  std::size_t seen_levels = 0;  ///< The missing value included.

  std::size_t bin_count = 0;  ///< 0 if the column has ids instead of bins.
};

struct BinnedColumn : ColumnLayout {
  Buffer<std::uint8_t> bins;
  Buffer<CategoryId> ids;

  bool is_wide() const { return bin_count > 256; }
  BinView view() const { return {bins.data(), is_wide()}; }
  /// The row's bin or category id.
  std::uint32_t value(std::size_t row) const {
    if (bin_count == 0) return ids[row];
    return is_wide() ? load_word<std::uint16_t>(&bins[2 * row]) : bins[row];
  }
};

/// The training rows come first. Rows that are only evaluated follow them.
struct BinnedTable {
  std::span<const Feature> features;
  std::vector<BinnedColumn> columns;
  std::size_t training_rows = 0;
  std::size_t rows = 0;
};

struct BinningOptions {
  std::size_t border_count = 0;
  std::size_t one_hot_max_size = 0;
};

/// Learns origins, levels and borders from the `rows` of `source`, and bins those rows for
/// training. The `features` come with their names and kinds.
BinnedTable bin_table(Team& team, const Table& source, RowSelection rows,
                      std::span<Feature> features, const BinningOptions& options);

/// Adds rows that are only evaluated.
void append_rows(Team& team, const Table& source, RowSelection rows, BinnedTable& table);

/// The `Value`s of the listed rows. An empty buffer gives an empty one.
template <class Value, class Stored>
Buffer<Stored> gather(const Buffer<Stored>& buffer, std::span<const RowIndex> rows) {
  Buffer<Stored> result(buffer.empty() ? 0 : rows.size() * (sizeof(Value) / sizeof(Stored)));
  if (result.empty()) return result;
  const auto* values = reinterpret_cast<const Value*>(buffer.data());
  std::ranges::transform(rows, reinterpret_cast<Value*>(result.data()),
                         [values](RowIndex row) { return values[row]; });
  return result;
}

BinnedColumn select_rows(const BinnedColumn& column, std::span<const RowIndex> rows);

}  // namespace tabbyboost
