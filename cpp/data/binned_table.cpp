#include "data/binned_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "data/border_search.h"
#include "data/categories.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

// Row-major input is read in tiles, so that each cache line is fetched once for all its columns.
constexpr std::size_t kTileRows = 1024;
constexpr std::size_t kTileColumns = 16;
constexpr std::size_t kTilesPerTask = 16;

/// Bins one tile of a column from row `first` on, and tells whether it has a missing value.
bool bin_tile(const Column& source, RowSelection rows, const Feature& feature,
              const BorderSearch& search, BinnedColumn& column, std::size_t first) {
  std::array<double, kTileRows> values;
  std::array<std::uint16_t, kTileRows> bins;
  read_numbers(source, rows, feature.origin, values.data());
  kernels().find_bins(values.data(), rows.size(), search.lookup(), bins.data());
  if (column.is_wide()) {
    std::memcpy(column.bins.data() + 2 * first, bins.data(), 2 * rows.size());
  } else {
    std::copy_n(bins.data(), rows.size(), column.bins.data() + first);
  }
  return std::count(bins.data(), bins.data() + rows.size(), std::uint16_t{0}) > 0;
}

/// Bins the numeric columns of `source` from row `first` on; returns which have missing values.
std::vector<std::atomic<bool>> bin_numbers(ThreadPool& pool, const Table& source, RowSelection rows,
                                           BinnedTable& table, std::size_t first) {
  const std::size_t width = table.columns.size();
  std::vector<std::atomic<bool>> has_missing(width);
  const std::size_t panels = ceil_div(width, kTileColumns);
  const std::size_t tiles = ceil_div(rows.size(), kTileRows);
  pool.for_each(ceil_div(tiles, kTilesPerTask) * panels, [&](std::size_t task, std::size_t) {
    const Range task_tiles = nth_block(task / panels, kTilesPerTask, tiles);
    const Range panel = nth_block(task % panels, kTileColumns, width);
    std::vector<BorderSearch> searches;
    for (std::size_t index = panel.begin; index < panel.end; ++index) {
      searches.emplace_back(table.columns[index].borders, 0);
    }
    for (std::size_t tile = task_tiles.begin; tile < task_tiles.end; ++tile) {
      const Range part = nth_block(tile, kTileRows, rows.size());
      for (std::size_t index = panel.begin; index < panel.end; ++index) {
        if (!table.features[index].is_categorical &&
            bin_tile(source.columns[index], rows.slice(part), table.features[index],
                     searches[index - panel.begin], table.columns[index], first + part.begin)) {
          has_missing[index].store(true, std::memory_order_relaxed);
        }
      }
    }
  });
  return has_missing;
}

}  // namespace

BinnedTable bin_table(ThreadPool& pool, const Table& source, RowSelection rows,
                      std::span<Feature> features, const BinningOptions& options) {
  check_columns(source, features);
  require_memory(static_cast<double>(rows.size()) * static_cast<double>(features.size()),
                 "at a byte for each cell, zeros included, the binned table");
  BinnedTable table{features, std::vector<BinnedColumn>(features.size()), rows.size(), rows.size()};
  const std::vector<RowIndex> sample = sample_rows(rows, border_sample_size(options.border_count));
  pool.for_each(features.size(), [&](std::size_t index, std::size_t) {
    Feature& feature = features[index];
    BinnedColumn& column = table.columns[index];
    if (feature.is_categorical) {
      Buffer<CategoryId> ids(table.rows);
      learn_categories(source.columns[index], rows, feature, ids.data());
      column = {choose_layout(feature, {}, options), {}, {}};
      if (column.is_one_hot) column.bins.assign(ids.begin(), ids.end());
      if (!column.is_one_hot) column.ids = std::move(ids);
    } else {
      const std::vector<double> values =
          sample_values(source.columns[index], rows, sample, options.border_count, feature);
      column = {choose_layout(feature, values, options), {}, {}};
      column.bins.resize(table.rows * column.bytes_per_value());
    }
  });
  const auto has_missing = bin_numbers(pool, source, rows, table, 0);
  for (std::size_t index = 0; index < features.size(); ++index) {
    if (has_missing[index]) features[index].had_missing = table.columns[index].has_missing = true;
  }
  return table;
}

void append_rows(ThreadPool& pool, const Table& source, RowSelection rows, BinnedTable& table) {
  check_columns(source, table.features);
  const std::size_t first = std::exchange(table.rows, table.rows + rows.size());
  pool.for_each(table.columns.size(), [&](std::size_t index, std::size_t) {
    BinnedColumn& column = table.columns[index];
    const auto extend = [](auto& buffer, std::size_t size) {
      buffer.reserve(size);
      buffer.resize(size);
    };
    if (column.has_ids()) {
      extend(column.ids, table.rows);
    } else {
      extend(column.bins, table.rows * column.bytes_per_value());
    }
    if (!table.features[index].is_categorical) return;
    Buffer<CategoryId> one_hot_ids(column.is_one_hot ? rows.size() : 0);
    CategoryReader(source.columns[index], table.features[index])
        .read(rows, column.is_one_hot ? one_hot_ids.data() : &column.ids[first]);
    if (column.is_one_hot) std::ranges::copy(one_hot_ids, &column.bins[first]);
  });
  bin_numbers(pool, source, rows, table, first);
}

bool has_statistics(const BinnedTable& table) {
  return std::ranges::any_of(table.columns, &BinnedColumn::has_ids);
}

Buffer<std::uint64_t> hash_rows(ThreadPool& pool, const BinnedTable& table, std::size_t rows) {
  constexpr std::size_t kBlockRows = 4096;
  Buffer<std::uint64_t> hashes(rows, 0);
  pool.for_each(ceil_div(rows, kBlockRows), [&](std::size_t block, std::size_t) {
    const Range range = nth_block(block, kBlockRows, rows);
    for (const BinnedColumn& column : table.columns) {
      for (std::size_t row = range.begin; row < range.end; ++row)
        hashes[row] = mix_bits(hashes[row] + column.value(row) + 1);
    }
  });
  return hashes;
}

BinnedColumn select_rows(const BinnedColumn& column, std::span<const RowIndex> rows) {
  return {column,
          column.is_wide() ? gather<std::uint16_t>(column.bins, rows)
                           : gather<std::uint8_t>(column.bins, rows),
          gather<CategoryId>(column.ids, rows)};
}

}  // namespace tabbyboost
