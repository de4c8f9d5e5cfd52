#include "categorical/final_tables.h"

#include <algorithm>
#include <array>
#include <optional>

#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

/// The bins of each id, by statistic. One more id than `rows.count` stands for unseen values.
Buffer<std::uint8_t> bin_totals(const Recipes& recipes, std::span<const RowIndex> order,
                                RowIds rows, const UsedCuts& used) {
  const std::size_t count = rows.count + 1;
  Buffer<CategoryTotal> totals(count, CategoryTotal{});
  Buffer<CategorySum> sums(count);
  Buffer<std::uint8_t> all_bins(count * used.size());
  std::uint8_t* bins = all_bins.data();
  std::optional<std::uint32_t> summed;
  for (const auto& [statistic, cuts] : used) {
    if (!summed || (!statistic.is_count && summed != statistic.target)) {
      recipes.sum_target(statistic.target, order, rows, totals.data(), nullptr);
      summed = statistic.target;
    }
    if (statistic.is_count) recipes.count_rows(rows, totals.data());  // Counts come last.
    std::ranges::transform(totals, sums.begin(), to_sum);
    recipes.bin_for_new_rows(statistic, sums.data(), count, bins);
    std::array<std::uint8_t, 256> cuts_below;
    for (std::size_t bin = 0; bin < cuts_below.size(); ++bin) {
      cuts_below[bin] =
          static_cast<std::uint8_t>(std::ranges::lower_bound(cuts, bin) - cuts.begin());
    }
    bins =
        std::transform(bins, bins + count, bins, [&](std::uint8_t bin) { return cuts_below[bin]; });
  }
  return all_bins;
}

}  // namespace

CategoryTable make_final_table(const BinnedTable& table, const IdCombiner& combiner,
                               const Recipes& recipes, std::span<const RowIndex> rows,
                               const Projection& projection, const UsedCuts& used) {
  Buffer<CategoryId> outcomes(table.rows);
  Buffer<CategoryId> own_ids(table.rows);
  Buffer<CategoryId> space;
  RowIds ids = combiner.of_conditions(projection.conditions, outcomes.data());
  for (const FeatureIndex feature : projection.features) {
    ids = ids.count == 1 ? combiner.of_feature(feature)
                         : combiner.extend(ids, feature, space, own_ids.data());
  }
  const Buffer<std::uint8_t> bins = bin_totals(recipes, rows, ids, used);
  const auto bin_of = [&](std::size_t id, std::size_t statistic) {
    return bins[statistic * (ids.count + 1) + id];
  };

  // Any training row with an id can spell out its key.
  constexpr RowIndex kNoRow = ~RowIndex{0};
  Buffer<RowIndex> example(ids.count, kNoRow);
  for (RowIndex row = 0; row < table.training_rows; ++row) example[ids.ids[row]] = row;
  struct Keyed {
    std::uint64_t key;
    std::size_t id;
  };
  std::vector<Keyed> kept;
  for (std::size_t id = 0; id < ids.count; ++id) {
    bool differs = false;
    for (std::size_t statistic = 0; statistic < used.size(); ++statistic) {
      differs |= bin_of(id, statistic) != bin_of(ids.count, statistic);
    }
    if (!differs || example[id] == kNoRow) continue;
    std::uint64_t key = outcomes[example[id]];
    for (const FeatureIndex feature : projection.features) {
      key =
          key * table.features[feature].levels.id_count() + table.columns[feature].ids[example[id]];
    }
    kept.push_back({key, id});
  }
  radix_sort(kept, [](const Keyed& entry) { return entry.key; });

  CategoryTable result;
  result.features = projection.features;
  for (const Condition& condition : projection.conditions) {
    result.conditions.push_back(condition.to_split(table));
  }
  for (const auto& [statistic, cuts] : used) {
    const std::uint8_t unseen_bin = bin_of(ids.count, result.statistics.size());
    result.statistics.emplace_back(recipes.describe(statistic, cuts)).unseen_bin = unseen_bin;
  }
  result.keys.reserve(kept.size());
  result.bins.reserve(kept.size() * used.size());
  for (const Keyed& entry : kept) {
    result.keys.push_back(entry.key);
    for (std::size_t statistic = 0; statistic < used.size(); ++statistic) {
      result.bins.push_back(bin_of(entry.id, statistic));
    }
  }
  return result;
}

}  // namespace tabbyboost
