#include "model/model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>

namespace tabbyboost {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("the model is damaged: ") + what);
}

template <class Number>
bool all_finite(const std::vector<Number>& numbers) {
  return std::ranges::all_of(numbers, [](Number number) { return std::isfinite(number); });
}

void validate_split(const Model& model, const Split& split) {
  if (split.kind == SplitKind::kStatistic) {
    require(split.source < model.category_tables.size(), "a split names no category table");
    const std::vector<Statistic>& statistics = model.category_tables[split.source].statistics;
    require(split.statistic < statistics.size(), "a split names no statistic");
    require(split.value < statistics[split.statistic].borders.size(), "a split names no border");
    return;
  }
  require(split.kind == SplitKind::kNumeric || split.kind == SplitKind::kOneHot,
          "a split is of no known kind");
  require(split.source < model.features.size(), "a split names no feature");
  const Feature& feature = model.features[split.source];
  require(feature.is_categorical == (split.kind == SplitKind::kOneHot),
          "a split does not suit its feature");
  require(!std::isnan(split.border), "a border is not a number");
  require(split.value <= feature.levels.size(), "a split names no category");
}

void validate_table(const Model& model, const CategoryTable& category_table) {
  require(category_table.conditions.size() <= kMaxDepth,
          "a category table has too many conditions");
  for (const Split& condition : category_table.conditions) {
    require(condition.kind != SplitKind::kStatistic, "a category table depends on another");
    validate_split(model, condition);
  }
  for (const FeatureIndex feature : category_table.features) {
    require(feature < model.features.size() && model.features[feature].is_categorical,
            "a category table names no categorical feature");
  }
  const auto space =
      key_space(model.features, category_table.features, category_table.conditions.size());
  require(space && (category_table.keys.empty() || category_table.keys.back() < *space),
          "a key is out of range");
  require(std::ranges::adjacent_find(category_table.keys, std::greater_equal{}) ==
              category_table.keys.end(),
          "keys are out of order");
  require(!category_table.statistics.empty(), "a category table has no statistic");
  require(
      category_table.bins.size() == category_table.keys.size() * category_table.statistics.size(),
      "bins do not fit keys");
  for (const Statistic& statistic : category_table.statistics) {
    require(statistic.kind <= StatisticKind::kImported, "a statistic is of no known kind");
    require(statistic.unseen_bin <= statistic.borders.size(), "a bin is out of range");
    require(statistic.borders.size() <= kMaxStatisticBorders, "a statistic has too many borders");
  }
}

}  // namespace

std::optional<std::uint64_t> key_space(std::span<const Feature> features,
                                       std::span<const FeatureIndex> members,
                                       std::size_t conditions) {
  std::uint64_t space = std::uint64_t{1} << conditions;
  for (const FeatureIndex member : members) {
    if (__builtin_mul_overflow(space, features[member].levels.id_count(), &space)) return {};
  }
  return space;
}

std::vector<TreePlace> tree_places(const Model& model) {
  std::vector<TreePlace> places(1);
  for (const std::size_t depth : model.depths) {
    places.push_back({places.back().split + depth, places.back().leaf + (std::size_t{1} << depth)});
  }
  return places;
}

std::uint64_t split_key(std::span<const Feature> features, const CategoryTable& category_table,
                        std::uint64_t key, std::span<CategoryId> ids) {
  for (std::size_t member = ids.size(); member-- > 0;) {
    const std::size_t id_count = features[category_table.features[member]].levels.id_count();
    ids[member] = static_cast<CategoryId>(key % id_count);
    key /= id_count;
  }
  return key;
}

void validate(const Model& model) {
  require(model.outputs() >= 1 && model.outputs() <= kMaxOutputs, "the outputs are out of range");
  require(model.link <= Link::kMeanAndVariance, "the link is of no known kind");
  require((model.link != Link::kSigmoid || model.outputs() == 1) &&
              (model.link != Link::kMeanAndVariance || model.outputs() == 2),
          "the link does not fit the outputs");
  require(all_finite(model.bias) && std::isfinite(model.scale) && all_finite(model.leaf_values),
          "a value is not finite");
  for (const Feature& feature : model.features) {
    require(std::abs(feature.origin) < 0x1p126 && std::trunc(feature.origin) == feature.origin,
            "an origin is out of range");
  }
  for (const CategoryTable& category_table : model.category_tables)
    validate_table(model, category_table);
  for (const Split& split : model.splits) validate_split(model, split);

  for (const std::size_t depth : model.depths) require(depth <= kMaxDepth, "a tree is too deep");
  const auto [splits, leaves] = tree_places(model).back();
  require(leaves <= std::numeric_limits<std::uint32_t>::max(), "there are too many leaves");
  require(splits == model.splits.size(), "splits do not fit the trees");
  require(
      leaves == model.leaf_weights.size() && leaves * model.outputs() == model.leaf_values.size(),
      "leaves do not fit the trees");
}

}  // namespace tabbyboost
