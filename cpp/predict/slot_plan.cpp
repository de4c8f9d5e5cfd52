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
  for (auto& [key, test] : tests) {
    const auto& [missing_goes_left, border, unused] = key;
    if (plan.numeric.empty() || plan.numeric.back().borders.size() == kBordersPerSlot ||
        border < plan.numeric.back().borders.back()) {
      plan.numeric.emplace_back().offset = add_slots(bytes, 1);
    }
    NumericSlot& slot = plan.numeric.back();
    slot.borders.push_back(border);
    test = {slot.offset, to_slot_value(slot.borders.size())};
    if (!missing_goes_left) slot.missing_bin = static_cast<std::uint16_t>(slot.borders.size() + 1);
  }
}

void plan_one_hot(FeatureTests& tests, FeaturePlan& plan, std::size_t& bytes) {
  for (auto& [key, test] : tests) {
    test = {add_slots(bytes, 1), 0};
    plan.one_hot.push_back({test.offset, std::get<2>(key)});
  }
}

void plan_lookup(const Model& model, const CategoryTable& table, TablePlan& plan) {
  const std::size_t width = plan.statistics = table.statistics.size();
  const std::uint64_t space =
      key_space(model.features, table.features, table.conditions.size()).value_or(0);
  // An array of all keys is used where it is little larger than a hash table would be.
  plan.is_direct = space <= (4096 + 128 * table.keys.size()) / width;
  if (!plan.is_direct) plan.index = KeyIndex(table.keys.size());
  const std::size_t rows = plan.is_direct ? space : table.keys.size() + 1;
  plan.values.resize(rows * width);
  for (std::size_t statistic = 0; statistic < width; ++statistic) {
    const std::int8_t unseen = to_slot_value(table.statistics[statistic].unseen_bin);
    for (std::size_t row = 0; row < rows; ++row) plan.values[row * width + statistic] = unseen;
  }
  for (std::size_t entry = 0; entry < table.keys.size(); ++entry) {
    const std::size_t row =
        plan.is_direct ? table.keys[entry] : plan.index.insert(table.keys[entry]);
    std::ranges::transform(std::span(table.bins).subspan(entry * width, width),
                           plan.values.data() + row * width, to_slot_value);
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

  std::vector<std::size_t> plan_of(model.features.size());
  for (auto& [feature, feature_tests] : used) {
    FeaturePlan plan{feature, {}, {}};
    if (model.features[feature].is_categorical) {
      plan_one_hot(feature_tests, plan, bytes);
      plan_of[feature] = categorical.size();
      categorical.push_back(std::move(plan));
    } else {
      plan_borders(feature_tests, plan, bytes);
      numeric.push_back(std::move(plan));
    }
  }

  const auto test_of = [&](const Split& split) {
    if (split.kind != SplitKind::kStatistic) return used.at(split.source).at(key_of(split));
    const std::size_t offset = tables[split.source].offset + split.statistic * kPredictBlock;
    return SlotTest{static_cast<std::uint32_t>(offset), to_slot_value(split.value)};
  };
  for (const CategoryTable& table : model.tables) {
    TablePlan& plan = tables.emplace_back();
    plan.offset = add_slots(bytes, table.statistics.size());
    for (const Split& condition : table.conditions) plan.conditions.push_back(test_of(condition));
    for (const FeatureIndex feature : table.features) {
      plan.members.push_back({plan_of[feature], model.features[feature].levels.id_count()});
    }
    plan_lookup(model, table, plan);
  }
  for (const Split& split : model.splits) tests.push_back(test_of(split));
}

}  // namespace tabbyboost
