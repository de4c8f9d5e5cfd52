#include "categorical/projection.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace tabbyboost {

Split Condition::to_split(const BinnedTable& table) const {
  const BinnedColumn& column = table.columns[feature];
  if (column.is_one_hot) return {.kind = SplitKind::kOneHot, .source = feature, .value = test.low};
  // The bins [0 or 1, high] go left. With all present values there, the border is above them all.
  const std::size_t border = test.high - 1U;
  return {.kind = SplitKind::kNumeric,
          .missing_goes_right = test.low == 1,
          .source = feature,
          .border = border < column.borders.size() ? column.borders[border]
                                                   : std::numeric_limits<double>::infinity()};
}

Projection Projection::with(FeatureIndex feature) const {
  Projection longer = *this;
  longer.features.insert(std::ranges::upper_bound(longer.features, feature), feature);
  return longer;
}

Projection Projection::with(Condition condition) const {
  Projection longer = *this;
  longer.conditions.insert(std::ranges::upper_bound(longer.conditions, condition), condition);
  return longer;
}

RowIds IdCombiner::of_feature(FeatureIndex feature) const {
  return {table_.columns[feature].ids.data(), table_.features[feature].levels.id_count()};
}

RowIds IdCombiner::of_conditions(ThreadPool& pool, std::span<const Condition> conditions,
                                 CategoryId* ids) const {
  constexpr std::size_t kBlockRows = 4096;
  pool.for_each(ceil_div(table_.rows, kBlockRows), [&](std::size_t block, std::size_t) {
    const Range rows = nth_block(block, kBlockRows, table_.rows);
    std::array<LeafIndex, kBlockRows> outcomes = {};
    for (std::size_t bit = 0; bit < conditions.size(); ++bit) {
      kernels().mark_right(table_.columns[conditions[bit].feature].view(), rows.begin, rows.size(),
                           conditions[bit].test, static_cast<LeafIndex>(1U << bit),
                           outcomes.data());
    }
    std::copy_n(outcomes.data(), rows.size(), ids + rows.begin);
  });
  return {ids, std::size_t{1} << conditions.size()};
}

const IdCombiner::RowsByLevel& IdCombiner::rows_by_level(FeatureIndex feature) const {
  RowsByLevel& sorted = by_level_[feature];
  std::call_once(sorted.made, [&] {
    const RowIds levels = of_feature(feature);
    sorted.ends.assign(levels.count, 0);
    for (std::size_t row = 0; row < table_.rows; ++row) ++sorted.ends[levels.ids[row]];
    std::exclusive_scan(sorted.ends.begin(), sorted.ends.end(), sorted.ends.begin(), RowIndex{0});
    sorted.rows.resize(table_.rows);
    for (RowIndex row = 0; row < table_.rows; ++row)
      sorted.rows[sorted.ends[levels.ids[row]]++] = row;
  });
  return sorted;
}

RowIds IdCombiner::extend(ThreadPool& pool, RowIds base, FeatureIndex feature,
                          std::vector<Buffer<CategoryId>>& spaces, CategoryId* ids) const {
  const RowIds levels = of_feature(feature);
  const std::size_t rows = table_.rows;
  const std::size_t parts = pool.size();
  if (base.count * levels.count <= std::max<std::size_t>(rows / 2, 256)) {
    pool.for_each(
        parts, [=, radix = static_cast<CategoryId>(levels.count)](std::size_t part, std::size_t) {
          const Range own = nth_part(part, parts, rows);
          for (std::size_t row = own.begin; row < own.end; ++row)
            ids[row] = base.ids[row] * radix + levels.ids[row];
        });
    return {ids, base.count * levels.count};
  }
  const RowsByLevel& sorted = rows_by_level(feature);
  const auto first_level = [&](std::size_t part) {
    return static_cast<std::size_t>(std::ranges::upper_bound(sorted.ends, part * rows / parts) -
                                    sorted.ends.begin());
  };
  spaces.resize(std::max(spaces.size(), parts));
  std::vector<CategoryId> ends(parts);
  pool.for_each(parts, [&](std::size_t part, std::size_t thread_index) {
    const Range own{first_level(part), first_level(part + 1)};
    if (!own.empty()) ends[part] = number_pairs(base, sorted, own, spaces[thread_index], ids);
  });
  return {ids, std::ranges::max(ends)};
}

/// Gives ids to the rows of some levels, and returns the end of those ids. They start after the
/// number of earlier rows, so that no other levels' ids can reach them.
CategoryId IdCombiner::number_pairs(RowIds base, const RowsByLevel& sorted, Range levels,
                                    Buffer<CategoryId>& space, CategoryId* ids) const {
  // The rows are visited one level of the feature at a time, and within a level each base id gets a
  // new id when it is first met. `latest` holds the last id given to each base id. Ids only grow,
  // so an entry below the level's first id is left from an earlier level, and the array needs no
  // clearing.
  CategoryId* latest = scratch(space, base.count);
  std::fill_n(latest, base.count, 0);
  const RowIndex* sorted_rows = sorted.rows.data();
  const std::size_t rows = table_.rows;
  constexpr std::size_t kRowsInCache = 100000;
  constexpr std::size_t kAhead = 16;
  std::size_t place = levels.begin == 0 ? 0 : sorted.ends[levels.begin - 1];
  auto next = static_cast<CategoryId>(place + 1);
  for (const std::size_t end : std::span(sorted.ends).subspan(levels.begin, levels.size())) {
    for (const CategoryId first = next; place < end; ++place) {
      // Each step is two dependent reads at random places, so both are fetched ahead.
      if (rows > kRowsInCache && place + 2 * kAhead < rows) {
        __builtin_prefetch(base.ids + sorted_rows[place + 2 * kAhead]);
        __builtin_prefetch(ids + sorted_rows[place + 2 * kAhead], 1);
        __builtin_prefetch(latest + base.ids[sorted_rows[place + kAhead]]);
      }
      const RowIndex row = sorted_rows[place];
      CategoryId& id = latest[base.ids[row]];
      const CategoryId is_new = id < first ? 1 : 0;
      ids[row] = id = std::max(id, next & (0 - is_new));
      next += is_new;
    }
  }
  return next;
}

KeyCounts IdCombiner::count_keys(const Projection& projection, RowIds ids) const {
  // All the rows with one id have the same key, so it is computed from one example row.
  constexpr RowIndex kNoRow = ~RowIndex{0};
  struct Seen {
    RowIndex example;
    RowIndex count;
  };
  Buffer<Seen> seen(ids.count, {kNoRow, 0});
  for (RowIndex row = 0; row < table_.rows; ++row) {
    Seen& own = seen[ids.ids[row]];
    own = {row, own.count + (row < table_.training_rows ? 1 : 0)};
  }
  KeyCounts key_counts{Buffer<std::uint64_t>(ids.count), Buffer<double>(ids.count)};
  for (std::size_t id = 0; id < ids.count; ++id) {
    key_counts.keys[id] = seen[id].example == kNoRow ? kNoKey : 0;
    key_counts.counts[id] = seen[id].count;
  }
  const auto extend_keys = [&](FeatureIndex feature, const auto& extend_key) {
    const BinnedColumn& column = table_.columns[feature];
    for (std::size_t id = 0; id < ids.count; ++id) {
      if (seen[id].example != kNoRow)
        extend_key(key_counts.keys[id], column.value(seen[id].example));
    }
  };
  for (std::size_t bit = 0; bit < projection.conditions.size(); ++bit) {
    const BinTest test = projection.conditions[bit].test;
    extend_keys(projection.conditions[bit].feature, [=](std::uint64_t& key, std::uint32_t bin) {
      const bool is_inside = bin - test.low <= std::uint32_t{test.high} - test.low;
      key = key_with_condition(key, bit, is_inside == test.inside_goes_right);
    });
  }
  for (const FeatureIndex feature : projection.features) {
    extend_keys(feature, [radix = of_feature(feature).count](std::uint64_t& key, CategoryId id) {
      key = key_with_category(key, radix, id);
    });
  }
  return key_counts;
}

}  // namespace tabbyboost
