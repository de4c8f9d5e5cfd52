#include "boosting/ensemble.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <stdexcept>
#include <utility>

namespace tabbyboost {

Ensemble::Ensemble(const Objective& objective) {
  model_.bias = objective.start;
  model_.scale = objective.unit;
  model_.link = objective.link;
}

void Ensemble::add_tree(std::span<const NamedSplit> splits, std::span<const double> leaf_values,
                        std::span<const double> leaf_weights) {
  model_.depths.push_back(static_cast<std::uint8_t>(splits.size()));
  splits_.insert(splits_.end(), splits.begin(), splits.end());
  for (const double value : leaf_values) {
    model_.leaf_values.push_back(static_cast<float>(value / model_.scale));
  }
  model_.leaf_weights.insert(model_.leaf_weights.end(), leaf_weights.begin(), leaf_weights.end());
}

void Ensemble::truncate(std::size_t trees) {
  model_.depths.resize(trees);
  const auto [splits, leaves] = tree_places(model_).back();
  splits_.resize(splits);
  model_.leaf_weights.resize(leaves);
  model_.leaf_values.resize(leaves * model_.outputs());
}

Model Ensemble::finish(ThreadPool& pool, const BinnedTable& table, const IdCombiner& combiner,
                       const Recipes& recipes, std::span<const RowIndex> rows,
                       std::size_t trees) && {
  truncate(trees);
  std::map<Projection, std::uint32_t> table_of;
  std::vector<std::pair<const Projection*, UsedCuts>> used;
  for (const NamedSplit& split : splits_) {
    if (split.projection.features.empty()) continue;
    const auto [known, is_new] = table_of.try_emplace(split.projection, used.size());
    if (is_new) used.emplace_back(&split.projection, UsedCuts{});
    std::vector<std::uint16_t>& cuts = used[known->second].second[split.statistic];
    const auto place = std::ranges::lower_bound(cuts, split.condition.test.high);
    if (place == cuts.end() || *place != split.condition.test.high)
      cuts.insert(place, split.condition.test.high);
  }

  for (const NamedSplit& split : splits_) {
    if (split.projection.features.empty()) {
      model_.splits.push_back(split.condition.to_split(table));
      continue;
    }
    const std::uint32_t source = table_of.at(split.projection);
    const UsedCuts& statistics = used[source].second;
    const auto statistic = statistics.find(split.statistic);
    const auto cut = std::ranges::lower_bound(statistic->second, split.condition.test.high);
    model_.splits.push_back(
        {.kind = SplitKind::kStatistic,
         .source = source,
         .statistic = static_cast<std::uint32_t>(std::distance(statistics.begin(), statistic)),
         .value = static_cast<std::uint32_t>(cut - statistic->second.begin())});
  }

  model_.category_tables.resize(used.size());
  // Workers must exchange totals in the same order, so they make one category table at a time.
  ThreadPool alone;
  (table.workers.size() > 1 ? alone : pool)
      .for_each(used.size(), [&](std::size_t index, std::size_t) {
        model_.category_tables[index] = make_category_table(table, combiner, recipes, rows,
                                                            *used[index].first, used[index].second);
      });
  return std::move(model_);
}

}  // namespace tabbyboost
