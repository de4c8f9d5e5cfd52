#include "categorical/category_tables.h"

#include <algorithm>
#include <array>
#include <optional>

#include "categorical/shared_totals.h"
#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

/// The keys that this worker contributes to a category table, and their bins by key and then
/// statistic.
struct KeyBins {
  std::vector<std::uint64_t> keys;
  std::vector<std::uint8_t> bins;
  std::vector<std::uint8_t> unseen_bins;
};

/// Turns each bin into the number of cuts below it.
void count_cuts_below(std::span<std::uint8_t> bins, std::span<const std::uint16_t> cuts) {
  std::array<std::uint8_t, 256> cuts_below;
  for (std::size_t bin = 0; bin < cuts_below.size(); ++bin)
    cuts_below[bin] = static_cast<std::uint8_t>(std::ranges::lower_bound(cuts, bin) - cuts.begin());
  for (std::uint8_t& bin : bins) bin = cuts_below[bin];
}

/// Leaves out the keys whose bins are those of an unseen value.
KeyBins bin_keys(const BinnedTable& table, const IdCombiner& combiner, const Recipes& recipes,
                 std::span<const RowIndex> order, const Projection& projection,
                 const UsedCuts& used) {
  Buffer<CategoryId> own_ids(table.rows);
  ThreadPool alone;
  std::vector<Buffer<CategoryId>> space;
  RowIds ids = combiner.of_conditions(alone, projection.conditions, own_ids.data());
  for (const FeatureIndex feature : projection.features) {
    ids = ids.count == 1 ? combiner.of_feature(feature)
                         : combiner.extend(alone, ids, feature, space, own_ids.data());
  }
  const KeyCounts key_counts = combiner.count_keys(projection, ids);
  KeyedTotals tally{key_counts.keys, Buffer<CategoryTotal>(ids.count), {}};

  const std::size_t stride = ids.count + 1;  // One more id stands for unseen values.
  Buffer<CategorySum> sums(stride, CategorySum{});
  Buffer<std::uint8_t> bins(stride * used.size());
  std::optional<std::uint32_t> summed;
  for (std::size_t first = 0; const auto& [statistic, cuts] : used) {
    if (!summed || (!statistic.is_count && summed != statistic.target)) {
      summed = statistic.target;
      std::ranges::fill(tally.totals, CategoryTotal{});
      recipes.sum_target(statistic.target, order, ids, tally.totals.data(), nullptr);
      tally.counts = key_counts.counts;
      share_totals(alone, table.workers, {&tally, 1});
    }
    for (std::size_t id = 0; id < ids.count; ++id) {
      sums[id] = to_sum(statistic.is_count ? CategoryTotal{0, tally.counts[id]} : tally.totals[id]);
    }
    recipes.bin_for_new_rows(statistic, sums.data(), stride, &bins[first]);
    count_cuts_below({&bins[first], stride}, cuts);
    first += stride;
  }

  KeyBins kept;
  for (std::size_t first = 0; first < bins.size(); first += stride)
    kept.unseen_bins.push_back(bins[first + ids.count]);
  for (std::size_t id = 0; id < ids.count; ++id) {
    bool differs = false;
    for (std::size_t first = 0; first < bins.size(); first += stride)
      differs |= bins[first + id] != bins[first + ids.count];
    if (!differs || tally.is_kept[id] == 0) continue;
    kept.keys.push_back(tally.keys[id]);
    for (std::size_t first = 0; first < bins.size(); first += stride)
      kept.bins.push_back(bins[first + id]);
  }
  return kept;
}

}  // namespace

CategoryTable make_category_table(const BinnedTable& table, const IdCombiner& combiner,
                                  const Recipes& recipes, std::span<const RowIndex> rows,
                                  const Projection& projection, const UsedCuts& used) {
  KeyBins kept = bin_keys(table, combiner, recipes, rows, projection, used);
  table.workers.hand_to_first(kept.keys);
  table.workers.hand_to_first(kept.bins);
  struct Keyed {
    std::uint64_t key;
    std::size_t place;
  };
  std::vector<Keyed> sorted(kept.keys.size());
  for (std::size_t place = 0; place < sorted.size(); ++place)
    sorted[place] = {kept.keys[place], place};
  radix_sort(sorted, [](const Keyed& entry) { return entry.key; });

  CategoryTable result;
  result.features = projection.features;
  for (const Condition& condition : projection.conditions) {
    result.conditions.push_back(condition.to_split(table));
  }
  for (const auto& [statistic, cuts] : used) {
    const std::uint8_t unseen_bin = kept.unseen_bins[result.statistics.size()];
    result.statistics.emplace_back(recipes.describe(statistic, cuts)).unseen_bin = unseen_bin;
  }
  result.keys.reserve(sorted.size());
  result.bins.reserve(kept.bins.size());
  for (const Keyed& entry : sorted) {
    result.keys.push_back(entry.key);
    for (std::size_t statistic = 0; statistic < used.size(); ++statistic)
      result.bins.push_back(kept.bins[entry.place * used.size() + statistic]);
  }
  return result;
}

}  // namespace tabbyboost
