#include "data/binned_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "data/border_search.h"
#include "data/categories.h"
#include "data/sentinels.h"
#include "data/sparse_binning.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

// Row-major input is read in tiles, so that each cache line is fetched once for all its columns.
constexpr std::size_t kTileColumns = 16;
constexpr std::size_t kTilesPerTask = 16;

/// Bins one tile of a column from row `first` on, and tells whether it has a missing value.
bool bin_tile(std::span<const double> values, const BorderSearch& search, BinnedColumn& column,
              std::size_t first) {
  std::array<std::uint16_t, kTileRows> bins;
  kernels().find_bins(values.data(), values.size(), search.lookup(), bins.data());
  if (column.is_wide()) {
    std::memcpy(column.bins.data() + 2 * first, bins.data(), 2 * values.size());
    return std::count(bins.data(), bins.data() + values.size(), std::uint16_t{0}) > 0;
  }
  std::copy_n(bins.data(), values.size(), column.bins.data() + first);
  return std::memchr(column.bins.data() + first, 0, values.size()) != nullptr;
}

std::vector<FeatureIndex> dense_numeric_features(const BinnedTable& table) {
  std::vector<FeatureIndex> numeric;
  for (FeatureIndex index = 0; index < table.columns.size(); ++index) {
    if (!table.features[index].is_categorical && !table.columns[index].is_sparse())
      numeric.push_back(index);
  }
  return numeric;
}

/// Bins the `listed` columns of `source` from row `first` on, and shows their values to the
/// `watches`, if there are any. Returns which of all columns have missing values.
std::vector<std::atomic<bool>> bin_numbers(ThreadPool& pool, const Table& source, RowSelection rows,
                                           std::span<const FeatureIndex> listed, BinnedTable& table,
                                           std::size_t first,
                                           std::span<ExtremeWatch> watches = {}) {
  std::vector<std::atomic<bool>> has_missing(table.columns.size());
  const std::size_t panels = ceil_div(listed.size(), kTileColumns);
  const std::size_t tiles = ceil_div(rows.size(), kTileRows);
  pool.for_each(ceil_div(tiles, kTilesPerTask) * panels, [&](std::size_t task, std::size_t) {
    const Range task_tiles = nth_block(task / panels, kTilesPerTask, tiles);
    const Range panel = nth_block(task % panels, kTileColumns, listed.size());
    std::vector<BorderSearch> searches;
    for (std::size_t place = panel.begin; place < panel.end; ++place) {
      searches.emplace_back(table.columns[listed[place]].borders, 0);
    }
    std::array<double, kTileRows> buffer;
    for (std::size_t tile = task_tiles.begin; tile < task_tiles.end; ++tile) {
      const Range part = nth_block(tile, kTileRows, rows.size());
      const std::span values = std::span(buffer).first(part.size());
      for (std::size_t place = panel.begin; place < panel.end; ++place) {
        const FeatureIndex index = listed[place];
        read_numbers(source.columns[index], rows.slice(part), table.features[index].origin,
                     values.data());
        if (bin_tile(values, searches[place - panel.begin], table.columns[index],
                     first + part.begin))
          has_missing[index].store(true, std::memory_order_relaxed);
        if (!watches.empty()) watches[index].add(values);
      }
    }
  });
  return has_missing;
}

}  // namespace

BinnedTable bin_table(ThreadPool& pool, const Table& source, RowSelection rows,
                      std::span<const double> weights, std::span<Feature> features,
                      const BinningOptions& options) {
  check_columns(source, features);
  double dense_columns = 0;
  for (std::size_t index = 0; index < features.size(); ++index)
    dense_columns += stays_sparse(source, index) ? 0 : 1;
  require_memory(static_cast<double>(rows.size()) * dense_columns,
                 "at a byte for each cell, zeros included, the binned table");
  BinnedTable table{features, std::vector<BinnedColumn>(features.size()), rows.size(), rows.size()};
  const RowSample sampled(rows, weights, border_sample_size(options.border_count));
  const auto read_sample = [&](std::size_t index) {
    return sampled.read(source.columns[index], options.border_count, features[index]);
  };
  const auto lay_out_numbers = [&](std::size_t index, const ValueSample& sample) {
    BinnedColumn& column = table.columns[index];
    column = {choose_layout(features[index], sample, options), {}, {}};
    column.bins.resize(table.rows * column.bytes_per_value());
  };
  std::vector<ExtremeWatch> watches(sampled.is_whole() ? 0 : features.size());
  pool.for_each(features.size(), [&](std::size_t index, std::size_t) {
    Feature& feature = features[index];
    BinnedColumn& column = table.columns[index];
    if (feature.is_categorical) {
      Buffer<CategoryId> ids(table.rows);
      learn_categories(source.columns[index], rows, feature, ids.data());
      column = {choose_layout(feature, {}, options), {}, {}};
      if (column.is_one_hot) column.bins.assign(ids.begin(), ids.end());
      if (!column.is_one_hot) column.ids = std::move(ids);
    } else if (stays_sparse(source, index)) {
      column = bin_sparse_column(source.columns[index], rows, feature, options);
    } else {
      const ValueSample sample = read_sample(index);
      lay_out_numbers(index, sample);
      if (!watches.empty()) watches[index].start(sample.values);
    }
  });
  std::vector<FeatureIndex> listed = dense_numeric_features(table);
  const auto has_missing = bin_numbers(pool, source, rows, listed, table, 0, watches);

  // The columns with a sentinel that the sample missed are binned again.
  std::erase_if(listed, [&](FeatureIndex index) {
    return watches.empty() || sentinel_borders(watches[index].extremes(),
                                               table.columns[index].borders, options.border_count)
                                  .empty();
  });
  pool.for_each(listed.size(), [&](std::size_t place, std::size_t) {
    ValueSample sample = read_sample(listed[place]);
    sample.extremes = watches[listed[place]].extremes();
    lay_out_numbers(listed[place], sample);
  });
  bin_numbers(pool, source, rows, listed, table, 0);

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
    if (column.is_sparse()) return append_sparse_rows(source.columns[index], rows, first, column);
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
  bin_numbers(pool, source, rows, dense_numeric_features(table), table, first);
}

bool has_statistics(const BinnedTable& table) {
  return std::ranges::any_of(table.columns, &BinnedColumn::has_ids);
}

Buffer<std::uint64_t> hash_rows(ThreadPool& pool, const BinnedTable& table, std::size_t rows) {
  constexpr std::size_t kBlockRows = 4096;
  Buffer<std::uint64_t> hashes(rows, 0);
  std::vector<const BinnedColumn*> dense;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const BinnedColumn& column = table.columns[index];
    if (!column.is_sparse()) dense.push_back(&column);
    for (std::size_t entry = 0; entry < column.stored_rows.size(); ++entry) {
      if (const RowIndex row = column.stored_rows[entry]; row < rows)
        hashes[row] = mix_bits(hashes[row] + (index << 8) + column.bins[entry] + 1);
    }
  }
  pool.for_each(ceil_div(rows, kBlockRows), [&](std::size_t block, std::size_t) {
    const Range range = nth_block(block, kBlockRows, rows);
    for (const BinnedColumn* column : dense) {
      for (std::size_t row = range.begin; row < range.end; ++row)
        hashes[row] = mix_bits(hashes[row] + column->value(row) + 1);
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

void select_rows(ThreadPool& pool, const BinnedTable& table, std::span<const RowIndex> rows,
                 BinnedTable& result) {
  std::vector<RowIndex> places;
  if (std::ranges::any_of(table.columns, &BinnedColumn::is_sparse)) {
    places.assign(table.rows, kNoPlace);
    for (RowIndex place = 0; place < rows.size(); ++place) places[rows[place]] = place;
  }
  // Column by column, so that a table that is put in order is never held twice.
  result.columns.resize(table.columns.size());
  pool.for_each(table.columns.size(), [&](std::size_t index, std::size_t) {
    const BinnedColumn& column = table.columns[index];
    result.columns[index] =
        column.is_sparse() ? move_sparse_rows(column, places) : select_rows(column, rows);
  });
}

}  // namespace tabbyboost
