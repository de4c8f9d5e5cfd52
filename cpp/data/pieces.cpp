#include "data/pieces.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace tabbyboost {
namespace {

template <class Work>
void with_storage(auto& column, const Work& work) {
  if (column.has_ids()) return work(column.ids);
  work(column.bins);
}

}  // namespace

std::size_t bytes_per_row(const BinnedTable& table) {
  std::size_t bytes = 0;
  for (const BinnedColumn& column : table.columns) bytes += column.bytes_per_value();
  return bytes;
}

void write_piece(const BinnedTable& table, std::span<const RowIndex> rows, std::uint8_t* piece) {
  for (const BinnedColumn& column : table.columns) {
    const BinnedColumn selected = select_rows(column, rows);
    with_storage(selected, [&](const auto& values) {
      piece = std::copy_n(reinterpret_cast<const std::uint8_t*>(values.data()),
                          rows.size() * column.bytes_per_value(), piece);
    });
  }
}

void reserve_rows(BinnedTable& table, std::size_t rows) {
  require_memory(static_cast<double>(rows) * static_cast<double>(bytes_per_row(table)),
                 "one worker's share of the binned table");
  for (BinnedColumn& column : table.columns) {
    with_storage(column, [&](auto& values) {
      values.reserve(rows * column.bytes_per_value() / sizeof values[0]);
    });
  }
}

void append_piece(BinnedTable& table, std::span<const std::uint8_t> piece) {
  if (piece.empty()) return;
  const std::size_t rows = piece.size() / bytes_per_row(table);
  for (BinnedColumn& column : table.columns) {
    const std::size_t bytes = rows * column.bytes_per_value();
    with_storage(column, [&](auto& values) {
      const std::size_t first = values.size();
      values.resize(first + bytes / sizeof values[0]);
      std::memcpy(values.data() + first, piece.data(), bytes);
    });
    piece = piece.subspan(bytes);
  }
  table.rows += rows;
}

void join_workers(ThreadPool& pool, Workers workers, BinnedTable& table,
                  std::span<Feature> features) {
  table.workers = workers;
  std::vector<int> has_missing(features.size());
  pool.for_each(features.size(), [&](std::size_t index, std::size_t) {
    if (features[index].is_categorical) return;
    const BinnedColumn& column = table.columns[index];
    const auto* wide = reinterpret_cast<const std::uint16_t*>(column.bins.data());
    has_missing[index] = column.is_wide()
                             ? std::count(wide, wide + table.training_rows, 0) > 0
                             : std::memchr(column.bins.data(), 0, table.training_rows) != nullptr;
  });
  workers.add_up(has_missing);
  for (std::size_t index = 0; index < features.size(); ++index) {
    if (has_missing[index] > 0)
      features[index].had_missing = table.columns[index].has_missing = true;
  }
}

}  // namespace tabbyboost
