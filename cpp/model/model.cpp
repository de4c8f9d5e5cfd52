#include "model/model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>

#include "derived/formulas.h"
#include "derived/scorer.h"
#include "simd/kernels.h"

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
  require(!feature.reading.is_unused && feature.has_own_values(),
          "a split is on a column that has no values");
  require(!std::isnan(split.border), "a border is not a number");
  require(feature.has_hashes_for_ids() || split.value <= feature.levels.size(),
          "a split names no category");
}

void validate_table(const Model& model, const CategoryTable& category_table) {
  require(category_table.conditions.size() <= kMaxDepth,
          "a category table has too many conditions");
  for (const Split& condition : category_table.conditions) {
    require(condition.kind != SplitKind::kStatistic, "a category table depends on another");
    validate_split(model, condition);
  }
  for (const FeatureIndex feature : category_table.features) {
    require(feature < model.features.size() && model.features[feature].is_categorical &&
                !model.features[feature].reading.is_unused,
            "a category table names no categorical feature");
    require(model.features[feature].has_hashes_for_ids() ==
                model.features[category_table.features[0]].has_hashes_for_ids(),
            "a category table mixes hashes with levels");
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

void validate_reading(const Reading& reading) {
  const Zone& zone = reading.zone;
  require(reading.content <= Content::kVectors && reading.format <= Format::kMonthFirst &&
              zone.kind <= ZoneKind::kOwnOffsets,
          "a reading is of no known kind");
  const auto is_within_a_day = [](std::int32_t offset) {
    return offset > -kSecondsPerDay && offset < kSecondsPerDay;
  };
  require(std::ranges::is_sorted(zone.changes) &&
              std::ranges::all_of(zone.offsets, is_within_a_day) &&
              (zone.kind != ZoneKind::kRules || zone.offsets.size() == zone.changes.size() + 1),
          "a time zone's rules do not fit together");
}

void validate_scored(const Derivation& how, const Scorer& scorer, const Reading& input) {
  require(input.content == (scorer.is_for_vectors() ? Content::kVectors : Content::kText) &&
              (how.operation == Operation::kScore || !scorer.is_for_vectors()),
          "a scorer does not suit its column");
  const std::size_t rows = scorer.is_for_vectors() ? scorer.centres.size() : scorer.rarities.size();
  require(scorer.rarities.size() == scorer.vocabulary.size() &&
              scorer.targets.size() == scorer.bias.size() &&
              scorer.weights.size() == rows * scorer.bias.size(),
          "a scorer's parts do not fit together");
  require(how.operation == Operation::kWordCount ||
              how.item < (how.operation == Operation::kScore ? scorer.bias.size()
                                                             : scorer.vocabulary.words().size()),
          "a feature names no score or word");
}

void validate_formula(std::span<const Feature> inputs, const Feature& feature) {
  const Derivation& how = feature.derivation;
  const bool is_exact = how.operation == Operation::kExactValue;
  require(suits_inputs({how.operation, how.inputs}, inputs) && feature.is_categorical == is_exact,
          "a formula does not suit its inputs");
  const bool has_constants =
      is_exact || how.operation == Operation::kSum || how.operation == Operation::kLessMean;
  require(all_finite(how.constants) && how.constants.empty() != has_constants &&
              (!is_exact || (how.constants.size() == std::size_t{2} * feature.levels.size() &&
                             std::ranges::is_sorted(how.constants))),
          "a formula's constants do not suit it");
}

void validate_derived(std::span<const Feature> inputs, const Feature& feature) {
  if (feature.is_formula()) return validate_formula(inputs, feature);
  const Derivation& how = feature.derivation;
  require(how.operation <= Operation::kHasWord && !feature.is_categorical &&
              how.inputs.size() == (how.operation == Operation::kDaysBetween ? 2 : 1) &&
              (how.scorer != nullptr) == (how.operation >= Operation::kScore),
          "a derived feature is of no known kind");
  for (const FeatureIndex input : how.inputs) {
    require(input < inputs.size() && inputs[input].is_read(), "a derived feature names no input");
  }
  if (how.scorer) validate_scored(how, *how.scorer, inputs[how.inputs.front()].reading);
}

void validate_features(std::span<const Feature> features) {
  require(std::ranges::is_partitioned(features, std::not_fn(&Feature::is_derived)),
          "an input follows a derived feature");
  for (const Feature& feature : features) {
    require(std::abs(feature.origin) < 0x1p126 && std::trunc(feature.origin) == feature.origin,
            "an origin is out of range");
    validate_reading(feature.reading);
    require(!feature.is_hashed || (feature.is_categorical && !feature.is_derived()),
            "a hashed feature is no category");
    require(!feature.is_categorical || feature.reading.content != Content::kVectors,
            "vectors are categorical");
    if (feature.is_derived()) validate_derived(inputs_of(features), feature);
  }
}

}  // namespace

std::optional<std::uint64_t> key_space(std::span<const Feature> features,
                                       std::span<const FeatureIndex> members,
                                       std::size_t conditions) {
  if (!members.empty() && features[members.front()].has_hashes_for_ids())
    return std::uint64_t{1} << kHashedKeyBits;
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
  validate_features(model.features);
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
