// The form in which training sees a table: bins for numeric columns, dense ids for categorical
// ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/column.h"
#include "data/column_layout.h"
#include "data/feature.h"
#include "simd/kernels.h"
#include "support/buffer.h"
#include "support/thread_pool.h"
#include "support/workers.h"

namespace tabbyboost {

struct BinnedColumn : ColumnLayout {
  Buffer<std::uint8_t> bins;
  Buffer<CategoryId> ids;
  // A sparse column has `bins` only for these ascending rows. The others are in the bin of 0, which
  // is never bin 0.
  Buffer<RowIndex> stored_rows = {};
  std::uint8_t zero_bin = 0;

  bool is_sparse() const { return zero_bin != 0; }
  bool has_ids() const { return bin_count == 0; }
  bool is_wide() const { return bin_count > 256; }
  std::size_t bytes_per_value() const {
    return has_ids() ? sizeof(CategoryId) : (is_wide() ? 2 : 1);
  }
  // These two are for dense columns.
  BinView view() const { return {bins.data(), is_wide()}; }
  /// The row's bin or category id.
  std::uint32_t value(std::size_t row) const {
    if (has_ids()) return ids[row];
    return is_wide() ? load_word<std::uint16_t>(&bins[2 * row]) : bins[row];
  }
};

/// The training rows come first. Rows that are only evaluated follow them.
struct BinnedTable {
  std::span<const Feature> features;
  std::vector<BinnedColumn> columns;
  std::size_t training_rows = 0;
  std::size_t rows = 0;
  Workers workers = {};  ///< Those that hold the other rows, if this is a share of a table.
};

/// Learns origins, levels and borders from the `rows` of `source`, and bins those rows for
/// training. The `features` come with their names and kinds. Borders follow the `weights`, of which
/// there is one for each row of `source`, or none.
BinnedTable bin_table(ThreadPool& pool, const Table& source, RowSelection rows,
                      std::span<const double> weights, std::span<Feature> features,
                      const BinningOptions& options);

/// Adds rows that are only evaluated.
void append_rows(ThreadPool& pool, const Table& source, RowSelection rows, BinnedTable& table);

/// Whether any column gets target statistics.
bool has_statistics(const BinnedTable& table);

/// A hash of the bins and ids of each of the first `rows` rows.
Buffer<std::uint64_t> hash_rows(ThreadPool& pool, const BinnedTable& table, std::size_t rows);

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

/// For a dense column.
BinnedColumn select_rows(const BinnedColumn& column, std::span<const RowIndex> rows);
/// Sets the columns of `result`, which may be the table itself. No row may be listed twice.
void select_rows(ThreadPool& pool, const BinnedTable& table, std::span<const RowIndex> rows,
                 BinnedTable& result);

}  // namespace tabbyboost
