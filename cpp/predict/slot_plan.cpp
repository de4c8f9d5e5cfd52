#include "predict/slot_plan.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <stdexcept>
#include <tuple>

namespace tabbyboost {
namespace {

constexpr std::size_t kBordersPerSlot = 254;

/// Identifies a numeric or one-hot split within its feature. Sorted, a feature's splits that send
/// missing values right come first.
using SplitKey = std::tuple<bool, double, CategoryId>;
using FeatureTests = std::map<SplitKey, SlotTest>;

SplitKey key_of(const Split& split) {
  return {!split.missing_goes_right, split.border, split.value};
}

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
void plan_borders(FeatureTests& tests, FeaturePlan& plan, std::size_t& bytes) {
  for (auto next = tests.begin(); next != tests.end();) {
    const std::uint32_t offset = add_slots(bytes, 1);
    std::vector<double> borders;
    std::uint16_t missing_bin = 0;
    for (; next != tests.end() && borders.size() < kBordersPerSlot; ++next) {
      const auto& [missing_goes_left, border, unused] = next->first;
      if (!borders.empty() && border < borders.back()) break;
      borders.push_back(border);
      next->second = make_test(offset, to_slot_value(borders.size()));
      if (!missing_goes_left) missing_bin = static_cast<std::uint16_t>(borders.size() + 1);
    }
    plan.numeric.push_back({offset, {borders, missing_bin}});
  }
}

void plan_one_hot(FeatureTests& tests, FeaturePlan& plan, std::size_t& bytes) {
  for (auto& [key, test] : tests) {
    test = make_test(add_slots(bytes, 1), 0);
    plan.one_hot.push_back({test.offset, std::get<2>(key)});
  }
}

}  // namespace

SlotPlan::SlotPlan(const Model& model) {
  std::map<FeatureIndex, FeatureTests> used;
  const auto note = [&](const Split& split) {
    if (split.kind != SplitKind::kStatistic) used[split.source][key_of(split)] = {};
  };
  std::ranges::for_each(model.splits, note);
  for (const CategoryTable& table : model.tables) {
    std::ranges::for_each(table.conditions, note);
    for (const FeatureIndex feature : table.features) used.try_emplace(feature);
  }

  std::vector<std::uint32_t> plan_of(model.features.size());
  for (auto& [feature, feature_tests] : used) {
    FeaturePlan plan{feature, {}, {}};
    if (model.features[feature].is_categorical) {
      plan_one_hot(feature_tests, plan, bytes);
      plan_of[feature] = static_cast<std::uint32_t>(categorical.size());
      categorical.push_back(std::move(plan));
    } else {
      plan_borders(feature_tests, plan, bytes);
      numeric.push_back(std::move(plan));
    }
  }

  const auto test_of = [&](const Split& split) {
    if (split.kind != SplitKind::kStatistic) return used.at(split.source).at(key_of(split));
    const std::size_t offset = tables[split.source].offset + split.statistic * kPredictBlock;
    return make_test(offset, to_slot_value(split.value));
  };
  std::size_t bucket_count = 0;
  for (const CategoryTable& table : model.tables) {
    for (const Split& condition : table.conditions) conditions_.push_back(test_of(condition));
    for (const FeatureIndex feature : table.features) {
      members_.push_back({feature, plan_of[feature], model.features[feature].levels.id_count()});
    }
    const auto space = key_space(model.features, table.features, table.conditions.size());
    bucket_count += lookups_.emplace_back(table, space.value_or(0)).bucket_count();
  }
  buckets_.resize(bucket_count);
  KeyTable next = {};
  next.conditions = conditions_.data();
  next.members = members_.data();
  KeyBucket* buckets = buckets_.data();
  for (std::size_t index = 0; index < model.tables.size(); ++index) {
    const CategoryTable& table = model.tables[index];
    next.condition_count = static_cast<std::uint32_t>(table.conditions.size());
    next.member_count = static_cast<std::uint32_t>(table.features.size());
    next.offset = add_slots(bytes, table.statistics.size());
    std::fill_n(buckets, lookups_[index].bucket_count(), KeyBucket{});
    lookups_[index].build(buckets, tables.emplace_back(next));
    buckets += lookups_[index].bucket_count();
    next.conditions += next.condition_count;
    next.members += next.member_count;
  }
  for (const Split& split : model.splits) tests.push_back(test_of(split));
}

}  // namespace tabbyboost
