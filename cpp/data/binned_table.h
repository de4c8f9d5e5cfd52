// The form in which training sees a table: bins for numeric columns, dense ids for categorical ones.
#pragma once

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

struct BinnedColumn {
  // Numeric: bin 0 is missing, and bin b holds the values above borders[b - 2] up to borders[b - 1].
  std::vector<double> borders;
  bool has_missing = false;    ///< Among the training rows.
  std::size_t median_bin = 1;  ///< Where a missing value goes if training met none.

  // Categorical. A one-hot column's ids are its bins.
  bool is_one_hot = false;
  std::size_t seen_levels = 0;  ///< Among the training rows, the missing value included.
  Buffer<CategoryId> ids;

  std::size_t bin_count = 0;  ///< 0 if the column has ids instead of bins.
  Buffer<std::uint8_t> bins;

  bool is_wide() const { return bin_count > 256; }
  BinView view() const { return {bins.data(), is_wide()}; }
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
  std::uint64_t seed = 0;
};

/// Learns origins, levels and borders from the `rows` of `training` alone, and bins those rows and
/// all rows of `evaluation`. The `features` come with their names and kinds.
BinnedTable bin_tables(Team& team, const Table& training, RowSelection rows,
                       std::span<const Table* const> evaluation, std::span<Feature> features,
                       const BinningOptions& options);

/// Element i of a buffer of `Value`s becomes the old element `order[i]`. An empty one stays so.
template <class Value, class Stored>
void reorder_buffer(Buffer<Stored>& buffer, std::span<const RowIndex> order) {
  if (buffer.empty()) return;
  auto* values = reinterpret_cast<Value*>(buffer.data());
  const Buffer<Value> old(values, values + order.size());
  for (std::size_t row = 0; row < order.size(); ++row) values[row] = old[order[row]];
}

/// Reorders the first rows of a table: row i becomes the old row `order[i]`.
void reorder_rows(Team& team, BinnedTable& table, std::span<const RowIndex> order);

}  // namespace tabbyboost
