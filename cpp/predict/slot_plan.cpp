#include "predict/slot_plan.h"

#include <algorithm>
#include <limits>
#include <span>
#include <stdexcept>
#include <tuple>

namespace tabbyboost {
namespace {

constexpr std::size_t kBordersPerSlot = 254;

/// A numeric or one-hot split, and where its test goes.
struct Use {
  /// Sorted by these, a feature's splits that send missing values right come first.
  FeatureIndex feature;
  bool missing_goes_left;
  double point;  ///< The border, or the category.
  SlotTest* test;

  auto key() const { return std::tuple(feature, missing_goes_left, point); }
};

SlotTest make_test(std::size_t offset, std::int8_t threshold) {
  return {static_cast<std::uint32_t>(offset), threshold, {threshold, threshold, threshold}};
}

std::uint32_t add_slots(std::size_t& bytes, std::size_t count) {
  const std::size_t offset = bytes;
  bytes += count * kPredictBlock;
  if (bytes > std::numeric_limits<std::uint32_t>::max()) {
    throw std::invalid_argument("the model has too many distinct splits");
  }
  return static_cast<std::uint32_t>(offset);
}

/// Splits share a slot while their borders ascend. Missing values then act as one of its bins.
void plan_borders(std::span<const Use> uses, FeaturePlan& plan, std::size_t& bytes) {
  for (auto next = uses.begin(); next != uses.end();) {
    const std::uint32_t offset = add_slots(bytes, 1);
    std::vector<double> borders;
    std::uint16_t missing_bin = 0;
    for (; next != uses.end(); ++next) {
      if (borders.empty() || next->key() != next[-1].key()) {
        if (borders.size() == kBordersPerSlot || (!borders.empty() && next->point < borders.back()))
          break;
        borders.push_back(next->point);
      }
      *next->test = make_test(offset, to_slot_value(borders.size()));
      if (!next->missing_goes_left) missing_bin = static_cast<std::uint16_t>(borders.size() + 1);
    }
    plan.numeric.push_back({offset, {borders, missing_bin}});
  }
}

void plan_one_hot(std::span<const Use> uses, FeaturePlan& plan, std::size_t& bytes) {
  for (const Use& use : uses) {
    const auto category = static_cast<CategoryId>(use.point);
    if (plan.one_hot.empty() || plan.one_hot.back().category != category)
      plan.one_hot.push_back({add_slots(bytes, 1), category});
    *use.test = make_test(plan.one_hot.back().offset, 0);
  }
}

}  // namespace

SlotPlan::SlotPlan(const Model& model) : tests(model.splits.size()) {
  plan_lookups(model, plan_features(model));
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const Split& split = model.splits[index];
    if (split.kind != SplitKind::kStatistic) continue;
    const std::size_t offset = lookups[split.source].offset + split.statistic * kPredictBlock;
    tests[index] = make_test(offset, to_slot_value(split.value));
  }
}

std::vector<std::uint32_t> SlotPlan::plan_features(const Model& model) {
  std::vector<Use> uses;
  std::vector<bool> is_used(model.features.size());
  const auto note = [&](const Split& split, SlotTest& test) {
    if (split.kind == SplitKind::kStatistic) return;
    const double point = split.kind == SplitKind::kNumeric ? split.border : split.value;
    uses.push_back({split.source, !split.missing_goes_right, point, &test});
    is_used[split.source] = true;
  };
  for (std::size_t index = 0; index < tests.size(); ++index)
    note(model.splits[index], tests[index]);
  for (const CategoryTable& category_table : model.category_tables)
    conditions_.resize(conditions_.size() + category_table.conditions.size());
  SlotTest* next = conditions_.data();
  for (const CategoryTable& category_table : model.category_tables) {
    for (const Split& condition : category_table.conditions) note(condition, *next++);
    for (const FeatureIndex feature : category_table.features) is_used[feature] = true;
  }
  std::ranges::sort(uses, {}, [](const Use& use) { return use.key(); });

  std::vector<std::uint32_t> plan_of(model.features.size());
  for (FeatureIndex feature = 0; feature < is_used.size(); ++feature) {
    if (!is_used[feature]) continue;
    const auto [first, end] = std::ranges::equal_range(uses, feature, {}, &Use::feature);
    if (model.features[feature].is_categorical) {
      plan_of[feature] = static_cast<std::uint32_t>(categorical.size());
      plan_one_hot({first, end}, categorical.emplace_back(FeaturePlan{feature, {}, {}}), bytes);
    } else {
      plan_borders({first, end}, numeric.emplace_back(FeaturePlan{feature, {}, {}}), bytes);
    }
  }
  return plan_of;
}

void SlotPlan::plan_lookups(const Model& model, std::span<const std::uint32_t> plan_of) {
  std::size_t bucket_count = 0;
  for (const CategoryTable& category_table : model.category_tables) {
    for (const FeatureIndex feature : category_table.features) {
      members_.push_back({feature, plan_of[feature], model.features[feature].levels.id_count()});
    }
    const auto space =
        key_space(model.features, category_table.features, category_table.conditions.size());
    bucket_count += lookup_storage_.emplace_back(category_table, space.value_or(0)).bucket_count();
  }
  buckets_.resize(bucket_count);
  KeyLookup next = {};
  next.conditions = conditions_.data();
  next.members = members_.data();
  KeyBucket* buckets = buckets_.data();
  for (std::size_t index = 0; index < model.category_tables.size(); ++index) {
    const CategoryTable& category_table = model.category_tables[index];
    next.condition_count = static_cast<std::uint32_t>(category_table.conditions.size());
    next.member_count = static_cast<std::uint32_t>(category_table.features.size());
    next.has_hashed_keys =
        next.member_count > 0 && model.features[next.members->feature].has_hashes_for_ids();
    next.offset = add_slots(bytes, category_table.statistics.size());
    std::fill_n(buckets, lookup_storage_[index].bucket_count(), KeyBucket{});
    lookup_storage_[index].build(buckets, lookups.emplace_back(next));
    buckets += lookup_storage_[index].bucket_count();
    next.conditions += next.condition_count;
    next.members += next.member_count;
  }
}

}  // namespace tabbyboost
