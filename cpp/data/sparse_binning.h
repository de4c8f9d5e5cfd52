// Bins for the columns of a wide sparse matrix, in time and memory that follow the stored values.
#pragma once

#include <span>

#include "data/binned_table.h"

namespace tabbyboost {

inline constexpr RowIndex kNoPlace = ~RowIndex{0};

/// Whether a numeric column of this table is worth keeping sparse.
bool stays_sparse(const Table& source, std::size_t index);

/// Chooses the borders, for which all rows weigh the same, and bins the rows.
BinnedColumn bin_sparse_column(const Column& source, RowSelection rows, Feature& feature,
                               BinningOptions options);

/// Adds rows from row `first` on. Their `source` may be dense.
void append_sparse_rows(const Column& source, RowSelection rows, std::size_t first,
                        BinnedColumn& column);

/// Moves each row to its place, unless that is `kNoPlace`.
BinnedColumn move_sparse_rows(const BinnedColumn& column, std::span<const RowIndex> places);

}  // namespace tabbyboost
