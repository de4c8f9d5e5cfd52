#include "categorical/recipes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tabbyboost {
namespace {

/// A new row adds itself to the count of a category with fewer rows than this, as each training row
/// does. Larger counts stay as they are: trees may recognise a common category by its count, and
/// one more row could move it over a border.
constexpr float kLeastCommonCount = 10;

/// How far each prior lies from the target's mean, in deviations towards the rare side. With a
/// prior on each side of the mean, splits can tell a category's size as well as its mean.
constexpr std::array<float, kPriorCount> kPriorShifts = {-0.5F, 1};
/// A prior weighs as much as one average row.
constexpr float kPriorWeight = 1;

/// Bins are evenly spaced in z / (|z| + kSoftness), where z is in deviations from the mean. So they
/// are finest near the mean, where most categories lie, and still reach both extremes.
constexpr double kSoftness = 0.7;

/// Grows like log2(1 + weight), in units of 2^-23: a float's bits are nearly its logarithm.
float rough_log(float weight) {
  return static_cast<float>(std::bit_cast<std::int32_t>(1 + weight) -
                            std::bit_cast<std::int32_t>(1.0F));
}

}  // namespace

Recipes::Recipes(Labels labels, const Objective& objective)
    : labels_(labels),
      kind_(objective.link == Link::kSoftmax || objective.link == Link::kSigmoidShares
                ? StatisticKind::kClassFrequency
                : StatisticKind::kTargetMean),
      wild_(objective.wild),
      count_scale_(static_cast<float>(kStatisticBins) /
                   rough_log(static_cast<float>(labels.workers.total(labels.size()) + 1))) {
  if (kind_ == StatisticKind::kTargetMean) {
    for (std::size_t target = 0; target < labels.target_count; ++target)
      add_target(target_moments(labels.of_target(target)));
    if (wild_) add_target(wild_->tamed_moments(labels));
    return;
  }
  for (const double share : class_shares(labels, objective.classes)) {
    add_target({share, std::sqrt(share * (1 - share)), 0, 1});
  }
}

void Recipes::add_target(Moments moments) {
  moments.deviation = std::max(moments.deviation, (moments.highest - moments.lowest) * 1e-12);
  if (moments.deviation < 1e-300) moments.deviation = 1;
  const auto squash = [&](double target) {
    const double z = (target - moments.mean) / moments.deviation;
    return z / (std::abs(z) + kSoftness);
  };
  const double lowest = squash(moments.lowest);
  const double scale =
      static_cast<double>(kStatisticBins) / std::max(squash(moments.highest) - lowest, 1e-3);
  Target& target = targets_.emplace_back(Target{moments, {}});

  const float rare_side = moments.highest - moments.mean >= moments.mean - moments.lowest ? 1 : -1;
  for (const float shift : kPriorShifts) {
    target.grids.push_back({.shift = shift * rare_side,
                            .prior_weight = kPriorWeight,
                            .softness = static_cast<float>(kSoftness),
                            .scale = static_cast<float>(scale),
                            .offset = static_cast<float>(-lowest * scale),
                            .last_bin = static_cast<float>(kStatisticBins - 1)});
  }
}

std::vector<std::size_t> Recipes::targets_for(std::vector<std::size_t> outputs) const {
  // The tamed target tells ordinary categories apart, and the given one those that really are
  // large.
  if (wild_) return {kTamedTarget, 0};
  std::erase_if(outputs, [&](std::size_t output) { return output >= target_count(); });
  if (outputs.empty()) outputs.push_back(0);
  return outputs;
}

void Recipes::sum_target(std::size_t target, std::span<const RowIndex> order, RowIds rows,
                         CategoryTotal* totals, CategorySum* earlier) const {
  const auto sum = [&](const auto& transform) {
    if (earlier == nullptr) {
      sum_in_order(order, rows.ids, labels_.of_target(target), transform, {totals, rows.count},
                   [](std::size_t, CategoryTotal) {});
    } else {
      sum_in_order(
          order, rows.ids, labels_.of_target(target), transform, {totals, rows.count},
          [earlier](std::size_t row, CategoryTotal total) { earlier[row] = to_sum(total); });
    }
  };
  const double mean = targets_[target].moments.mean;
  const double scale = 1 / targets_[target].moments.deviation;
  if (wild_ && target == kTamedTarget)
    return sum([=, wild = *wild_](double value) { return (wild.tame(value) - mean) * scale; });
  with_summand(kind_, target, [=](double value) { return (value - mean) * scale; }, sum);
}

void Recipes::count_rows(RowIds rows, CategoryTotal* totals) const {
  if (labels_.weights == nullptr) return;
  for (std::size_t id = 0; id < rows.count; ++id) totals[id][1] = 0;
  for (std::size_t row = 0; row < labels_.size(); ++row) totals[rows.ids[row]][1] += 1;
}

void Recipes::bin_target(StatisticId statistic, const CategorySum* sums, std::size_t count,
                         std::uint8_t* bins) const {
  kernels().bin_statistics(sums, count, targets_[statistic.target].grids[statistic.variant], bins);
}

void Recipes::bin_counts(const CategorySum* sums, std::size_t count, float added,
                         std::uint8_t* bins) const {
  const float scale = count_scale_;
  for (std::size_t i = 0; i < count; ++i) {
    const float rows = sums[i].weight + (sums[i].weight < kLeastCommonCount ? added : 0);
    const auto bin = static_cast<std::int32_t>(rough_log(rows) * scale);
    bins[i] = static_cast<std::uint8_t>(std::min(bin, std::int32_t{kStatisticBins - 1}));
  }
}

void Recipes::bin_for_new_rows(StatisticId statistic, const CategorySum* sums, std::size_t count,
                               std::uint8_t* bins) const {
  if (statistic.is_count) {
    bin_counts(sums, count, 1, bins);
  } else {
    bin_target(statistic, sums, count, bins);
  }
}

Statistic Recipes::describe(StatisticId statistic, std::span<const std::uint16_t> cuts) const {
  Statistic recipe;
  if (statistic.is_count) {
    recipe.kind = StatisticKind::kCount;
    recipe.prior_weight = 1;
    for (const std::uint16_t cut : cuts) {
      const auto bits = static_cast<std::int32_t>(static_cast<float>(cut + 1) / count_scale_);
      recipe.borders.push_back(std::bit_cast<float>(bits + std::bit_cast<std::int32_t>(1.0F)) - 1);
    }
    return recipe;
  }
  const Moments& moments = targets_[statistic.target].moments;
  const StatisticGrid& grid = targets_[statistic.target].grids[statistic.variant];
  recipe.kind = kind_;
  recipe.target_class = statistic.target;
  recipe.prior = moments.mean + moments.deviation * grid.shift / grid.prior_weight;
  recipe.prior_weight = grid.prior_weight;
  for (const std::uint16_t cut : cuts) {
    const double squashed = (cut + 1.0 - grid.offset) / grid.scale;
    const double z = grid.softness * squashed / (1 - std::abs(squashed));
    recipe.borders.push_back(moments.mean + moments.deviation * z);
  }
  return recipe;
}

}  // namespace tabbyboost
