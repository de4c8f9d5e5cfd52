#include "categorical/recipes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/tune.h"

namespace tabbyboost {
namespace {

/// Grows like log2(1 + weight), in units of 2^-23: a float's bits are nearly its logarithm.
float rough_log(float weight) {
  return static_cast<float>(std::bit_cast<std::int32_t>(1 + weight) - std::bit_cast<std::int32_t>(1.0F));
}

}  // namespace

Recipes::Recipes(Labels labels, const Objective& objective)
    : labels_(labels),
      by_class_(objective.link == Link::kSoftmax),
      bin_count_(TUNE(SBINS, 32)),
      count_scale_(static_cast<float>(bin_count_) / rough_log(static_cast<float>(labels.size() + 1))) {
  if (!by_class_) {
    add_target(target_moments(labels));
    return;
  }
  for (const double share : class_shares(labels, objective.classes)) {
    add_target({share, std::sqrt(share * (1 - share)), 0, 1});
  }
}

void Recipes::add_target(Moments moments) {
  // Bins are finest near the prior, where most categories lie, and still reach both extremes.
  const double kSoftness = TUNE(SOFT, 0.7);
  moments.deviation = std::max(moments.deviation, (moments.highest - moments.lowest) * 1e-12);
  if (moments.deviation < 1e-300) moments.deviation = 1;
  const auto squash = [&](double target) {
    const double z = (target - moments.mean) / moments.deviation;
    return z / (std::abs(z) + kSoftness);
  };
  const double lowest = squash(moments.lowest);
  const double scale = static_cast<double>(bin_count_) / std::max(squash(moments.highest) - lowest, 1e-3);
  Target& target = targets_.emplace_back(Target{moments, {}});
  const double weights[] = {TUNE(A0, 0.3), TUNE(A1, 0), TUNE(A2, 0)};
  const double shifts[] = {TUNE(S0, 0), TUNE(S1, 0), TUNE(S2, 0)};
  for (int i = 0; i < 3; ++i) {
    if (weights[i] <= 0) continue;
    target.grids.push_back({.shift = static_cast<float>(shifts[i] * weights[i]),
                            .prior_weight = static_cast<float>(weights[i]),
                            .softness = static_cast<float>(kSoftness),
                            .scale = static_cast<float>(scale),
                            .offset = static_cast<float>(-lowest * scale),
                            .last_bin = static_cast<float>(bin_count_ - 1)});
  }
}

void Recipes::sum_target(std::size_t target, std::span<const RowIndex> order, RowIds rows,
                         CategoryTotal* totals, CategorySum* earlier) const {
  std::fill_n(totals, rows.count, CategoryTotal{});
  const auto sum = [&](const auto& transform) {
    if (earlier == nullptr) {
      sum_in_order(order, rows.ids, labels_, transform, totals, [](std::size_t, CategoryTotal) {});
    } else {
      sum_in_order(order, rows.ids, labels_, transform, totals,
                   [earlier](std::size_t row, CategoryTotal total) { earlier[row] = to_sum(total); });
    }
  };
  const double mean = targets_[target].moments.mean;
  const double scale = 1 / targets_[target].moments.deviation;
  if (by_class_) {
    const double values[] = {-mean * scale, (1 - mean) * scale};
    const auto own_class = static_cast<std::int32_t>(target);
    sum([&values, own_class](double label) { return values[static_cast<std::int32_t>(label) == own_class]; });
  } else {
    sum([=](double label) { return (label - mean) * scale; });
  }
}

void Recipes::bin(StatisticId statistic, const CategorySum* sums, std::size_t count,
                  std::uint8_t* bins) const {
  if (!statistic.is_count) {
    kernels().bin_statistics(sums, count, targets_[statistic.target].grids[statistic.variant], bins);
    return;
  }
  const float scale = count_scale_;
  for (std::size_t i = 0; i < count; ++i) {
    bins[i] = static_cast<std::uint8_t>(static_cast<std::int32_t>(rough_log(sums[i].weight) * scale));
  }
}

Statistic Recipes::describe(StatisticId statistic, std::span<const std::uint16_t> cuts) const {
  Statistic recipe;
  if (statistic.is_count) {
    recipe.kind = StatisticKind::kCount;
    for (const std::uint16_t cut : cuts) {
      const auto bits = static_cast<std::int32_t>(static_cast<float>(cut + 1) / count_scale_);
      recipe.borders.push_back(std::bit_cast<float>(bits + std::bit_cast<std::int32_t>(1.0F)) - 1);
    }
    return recipe;
  }
  const Moments& moments = targets_[statistic.target].moments;
  const StatisticGrid& grid = targets_[statistic.target].grids[statistic.variant];
  recipe.kind = by_class_ ? StatisticKind::kClassFrequency : StatisticKind::kTargetMean;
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
