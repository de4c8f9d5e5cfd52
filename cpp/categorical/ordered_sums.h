// Ordered target statistics (Prokhorenkova et al., 2018, section 3.2): a row sees only the targets
// of the rows of its category that come before it in a permutation.
#pragma once

#include <span>

#include "data/dictionary.h"
#include "model/model.h"
#include "objective/objective.h"
#include "support/range.h"

namespace tabbyboost {

/// Where rows have only one target, this index stands for it with its wild values tamed.
inline constexpr std::size_t kTamedTarget = 1;

/// Σ weight·target and Σ weight, as a vector so that one instruction adds both.
using CategoryTotal = double __attribute__((vector_size(16)));

inline CategorySum to_sum(CategoryTotal total) {
  using Pair = float __attribute__((vector_size(sizeof(CategorySum))));
  return __builtin_bit_cast(CategorySum, __builtin_convertvector(total, Pair));
}

/// The statistic of a category: the mean of its targets, pulled towards the prior as if by further
/// rows of weight `prior_weight`. Training bins the same ratio in float32; see `StatisticGrid`.
inline double smoothed_mean(CategoryTotal total, double prior, double prior_weight) {
  return (total[0] + prior_weight * prior) / (total[1] + prior_weight);
}

/// Calls `work(summand)`, where `summand(label)` is what a row adds to a statistic of this kind: 1
/// or 0 for a class frequency, by whether the row is of `target_class`, and otherwise the label
/// itself. That value is passed through `rescale`.
template <class Rescale, class Work>
void with_summand(StatisticKind kind, std::size_t target_class, Rescale rescale, const Work& work) {
  if (kind != StatisticKind::kClassFrequency) return work(rescale);
  const double values[] = {rescale(0.0), rescale(1.0)};
  work([&values, own_class = static_cast<std::int32_t>(target_class)](double label) {
    return values[static_cast<std::int32_t>(label) == own_class];
  });
}

/// Adds the rows to the `totals` of their categories, in order. Before a row is added,
/// `visit(row, total)` sees its category's total. `transform` maps a target to what is summed.
/// The rows of a group lie together in the order, and none sees another.
template <class Transform, class Visit>
void sum_in_order(std::span<const RowIndex> order, const CategoryId* ids, Labels labels,
                  Transform transform, std::span<CategoryTotal> totals, Visit visit) {
  // Totals that outgrow the cache are fetched some rows ahead.
  constexpr std::size_t kTotalsInCache = 32768;
  constexpr std::size_t kAhead = 24;
  const auto walk = [=](const auto& weigh) {
    const auto add = [=](std::size_t row) {
      const CategoryTotal own = weigh(CategoryTotal{transform(labels.targets[row]), 1}, row);
      CategoryTotal& total = totals[ids[row]];
      const CategoryTotal earlier = total;
      total = earlier + own;
      visit(row, earlier);
    };
    std::size_t position = 0;
    for (; totals.size() > kTotalsInCache && position + kAhead < order.size(); ++position) {
      __builtin_prefetch(&totals[ids[order[position + kAhead]]]);
      add(order[position]);
    }
    for (; position < order.size(); ++position) add(order[position]);
  };
  if (labels.groups != nullptr) {
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
      for (; end < order.size() && labels.groups[order[end]] == labels.groups[order[first]];
           ++end) {
        visit(order[end], totals[ids[order[end]]]);
      }
      for (const RowIndex row : order.subspan(first, end - first)) {
        totals[ids[row]] +=
            CategoryTotal{transform(labels.targets[row]), 1} * double{labels.weight(row)};
      }
    }
  } else if (labels.weights == nullptr) {
    walk([](CategoryTotal own, std::size_t) { return own; });
  } else {
    walk([=](CategoryTotal own, std::size_t row) { return own * double{labels.weights[row]}; });
  }
}

}  // namespace tabbyboost
