// Binned rows on their way from the partitions of a table to the workers that train on them.
//
// A piece is the bins or ids of some rows, column after column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/binned_table.h"

namespace tabbyboost {

std::size_t bytes_per_row(const BinnedTable& table);

void write_piece(const BinnedTable& table, std::span<const RowIndex> rows, std::uint8_t* piece);

/// Makes room for `rows` rows in all, which `append_piece` then adds.
void reserve_rows(BinnedTable& table, std::size_t rows);
void append_piece(BinnedTable& table, std::span<const std::uint8_t> piece);

/// Makes the table a share of a larger one, and marks the numeric columns in which any worker's
/// training rows have missing values.
void join_workers(ThreadPool& pool, Workers workers, BinnedTable& table,
                  std::span<Feature> features);

}  // namespace tabbyboost
