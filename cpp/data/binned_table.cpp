#include "data/binned_table.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "data/border_search.h"
#include "data/borders.h"
#include "data/categories.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

// Row-major input is read in tiles, so that each cache line is fetched once for all its columns.
constexpr std::size_t kTileRows = 1024;
constexpr std::size_t kTileColumns = 16;
constexpr std::size_t kTilesPerTask = 16;

/// The rows that borders are chosen from: one at random from each of many equal runs. The
/// fit's seed plays no part, so that fits with any seed can share one binning.
std::vector<RowIndex> sample_rows(RowSelection rows, const BinningOptions& options) {
  const std::size_t size =
      std::min(rows.size(), std::clamp<std::size_t>(256 * options.border_count, 65536, 1 << 20));
  Random random = Random(0).fork(Purpose::kBorders);
  std::vector<RowIndex> sample(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Range run = nth_part(i, size, rows.size());
    sample[i] = static_cast<RowIndex>(rows[run.begin + random.below(run.size())]);
  }
  return sample;
}

void learn_borders(const Column& source, RowSelection all_rows, RowSelection sample,
                   std::size_t border_count, Feature& feature, BinnedColumn& column) {
  feature.origin = choose_origin(source, sample);
  std::vector<double> values(sample.size());
  read_numbers(source, sample, feature.origin, values.data());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  column.borders = choose_borders(values, std::min(border_count, kMaxBorders));
  if (column.borders.size() < border_count / 8 + 1 && sample.size() < all_rows.size()) {
    // A column of few values may have rare ones that the sample missed.
    std::vector<double> known = values;
    known.erase(std::unique(known.begin(), known.end()), known.end());
    const std::size_t limit = values.size() + sample.size() / 16;
    std::array<double, kTileRows> tile;
    for (std::size_t index = 0; index < ceil_div(all_rows.size(), kTileRows); ++index) {
      const RowSelection rows = all_rows.slice(nth_block(index, kTileRows, all_rows.size()));
      read_numbers(source, rows, feature.origin, tile.data());
      for (const double value : std::span(tile).first(rows.size())) {
        const bool is_inside = !known.empty() && value >= known.front() && value <= known.back();
        if (!is_inside && !std::isnan(value) && values.size() < limit) values.push_back(value);
      }
    }
    column.borders = choose_borders(values, std::min(border_count, kMaxBorders));
  }
  column.bin_count = column.borders.size() + 2;
  if (!values.empty()) {
    const auto above = std::ranges::lower_bound(column.borders, values[values.size() / 2]);
    column.median_bin = static_cast<std::size_t>(above - column.borders.begin()) + 1;
  }
}

/// Bins one tile of a column from row `first` on, and tells whether it has a missing value.
bool bin_tile(const Column& source, RowSelection rows, const Feature& feature,
              const BorderSearch& search, BinnedColumn& column, std::size_t first) {
  std::array<double, kTileRows> values;
  std::array<std::uint16_t, kTileRows> bins;
  read_numbers(source, rows, feature.origin, values.data());
  kernels().find_bins(values.data(), rows.size(), search.table(), bins.data());
  if (column.is_wide()) {
    std::memcpy(column.bins.data() + 2 * first, bins.data(), 2 * rows.size());
  } else {
    std::copy_n(bins.data(), rows.size(), column.bins.data() + first);
  }
  return std::count(bins.data(), bins.data() + rows.size(), std::uint16_t{0}) > 0;
}

/// Bins the numeric columns of `source` from row `first` on; returns which have missing values.
std::vector<std::atomic<bool>> bin_numbers(Team& team, const Table& source, RowSelection rows,
                                           BinnedTable& table, std::size_t first) {
  const std::size_t width = table.columns.size();
  std::vector<std::atomic<bool>> has_missing(width);
  const std::size_t panels = ceil_div(width, kTileColumns);
  const std::size_t tiles = ceil_div(rows.size(), kTileRows);
  team.for_each(ceil_div(tiles, kTilesPerTask) * panels, [&](std::size_t task, std::size_t) {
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

void choose_one_hot(const Feature& feature, std::size_t max_size, BinnedColumn& column) {
  column.has_missing = feature.had_missing;
  column.seen_levels = feature.levels.size() + (column.has_missing ? 1U : 0U);
  column.is_one_hot = column.seen_levels <= std::max<std::size_t>(max_size, 1);
  if (!column.is_one_hot) return;
  column.bin_count = feature.levels.id_count();
  column.bins.assign(column.ids.begin(), column.ids.end());
  column.ids = Buffer<CategoryId>();
}

}  // namespace

BinnedTable bin_table(Team& team, const Table& source, RowSelection rows,
                      std::span<Feature> features, const BinningOptions& options) {
  check_columns(source, features);
  require_memory(static_cast<double>(rows.size()) * static_cast<double>(features.size()),
                 "at a byte for each cell, zeros included, the binned table");
  BinnedTable table{features, std::vector<BinnedColumn>(features.size()), rows.size(), rows.size()};
  const std::vector<RowIndex> sample = sample_rows(rows, options);
  team.for_each(features.size(), [&](std::size_t index, std::size_t) {
    Feature& feature = features[index];
    BinnedColumn& column = table.columns[index];
    if (feature.is_categorical) {
      column.ids.resize(table.rows);
      learn_categories(source.columns[index], rows, feature, column.ids.data());
      choose_one_hot(feature, options.one_hot_max_size, column);
    } else {
      learn_borders(source.columns[index], rows, {{0, sample.size()}, sample.data()},
                    options.border_count, feature, column);
      column.bins.resize(table.rows * (column.is_wide() ? 2 : 1));
    }
  });
  const auto has_missing = bin_numbers(team, source, rows, table, 0);
  for (std::size_t index = 0; index < features.size(); ++index) {
    if (has_missing[index]) features[index].had_missing = table.columns[index].has_missing = true;
  }
  return table;
}

void append_rows(Team& team, const Table& source, RowSelection rows, BinnedTable& table) {
  check_columns(source, table.features);
  const std::size_t first = std::exchange(table.rows, table.rows + rows.size());
  team.for_each(table.columns.size(), [&](std::size_t index, std::size_t) {
    BinnedColumn& column = table.columns[index];
    const auto extend = [](auto& buffer, std::size_t size) {
      buffer.reserve(size);
      buffer.resize(size);
    };
    if (column.bin_count == 0) {
      extend(column.ids, table.rows);
    } else {
      extend(column.bins, table.rows * (column.is_wide() ? 2 : 1));
    }
    if (!table.features[index].is_categorical) return;
    Buffer<CategoryId> one_hot_ids(column.is_one_hot ? rows.size() : 0);
    CategoryReader(source.columns[index], table.features[index])
        .read(rows, column.is_one_hot ? one_hot_ids.data() : &column.ids[first]);
    if (column.is_one_hot) std::ranges::copy(one_hot_ids, &column.bins[first]);
  });
  bin_numbers(team, source, rows, table, first);
}

BinnedColumn select_rows(const BinnedColumn& column, std::span<const RowIndex> rows) {
  return {column,
          column.is_wide() ? gather<std::uint16_t>(column.bins, rows)
                           : gather<std::uint8_t>(column.bins, rows),
          gather<CategoryId>(column.ids, rows)};
}

}  // namespace tabbyboost
