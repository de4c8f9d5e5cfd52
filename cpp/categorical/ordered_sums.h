// Ordered target statistics (Prokhorenkova et al., 2018, section 3.2): a row sees only the targets
// of the rows of its category that come before it in a permutation.
#pragma once

#include <span>

#include "data/dictionary.h"
#include "objective/objective.h"
#include "support/range.h"

namespace tabbyboost {

/// Σ weight·target and Σ weight, as a vector so that one instruction adds both.
using CategoryTotal = double __attribute__((vector_size(16)));

inline CategorySum to_sum(CategoryTotal total) {
  using Pair = float __attribute__((vector_size(sizeof(CategorySum))));
  return __builtin_bit_cast(CategorySum, __builtin_convertvector(total, Pair));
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
