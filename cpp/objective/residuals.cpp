#include "objective/residuals.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "support/random.h"

namespace tabbyboost {
namespace {

/// Moves the residuals that pass to the front, with no branch, and returns them and their weight.
template <class Test>
std::pair<std::span<Residual>, double> move_to_front(std::span<Residual> residuals,
                                                     const Test& passes) {
  std::size_t count = 0;
  for (Residual& residual : residuals) {
    const Residual own = std::exchange(residual, residuals[count]);
    residuals[count] = own;
    count += passes(own.value) ? 1 : 0;
  }
  double halves[2] = {};
  for (std::size_t index = 0; index < count; ++index) halves[index % 2] += residuals[index].weight;
  return {residuals.first(count), halves[0] + halves[1]};
}

}  // namespace

double weighted_quantile(std::span<Residual> residuals, double alpha) {
  double total = 0;
  for (const Residual residual : residuals) total += residual.weight;
  double goal = alpha * total;
  for (Random random(0);;) {
    // The pivot is the one of three random values whose rank is likely to be nearest to the goal.
    float tried[3];
    for (float& value : tried) value = residuals[random.below(residuals.size())].value;
    std::ranges::sort(tried);
    const float pivot = tried[goal < total / 4 ? 0 : (goal > total * 3 / 4 ? 2 : 1)];
    const auto [lower, below] =
        move_to_front(residuals, [=](float value) { return value < pivot; });
    // Where the goal falls between two values, any in between is as good, so take the middle.
    if (!lower.empty() && goal == below) {
      return (double{std::ranges::max(lower, {}, &Residual::value).value} + pivot) / 2;
    }
    if (goal < below) {
      residuals = lower;
      total = below;
      continue;
    }
    residuals = residuals.subspan(lower.size());
    const auto [equal, tied] =
        move_to_front(residuals, [=](float value) { return !(value > pivot); });
    residuals = residuals.subspan(equal.size());
    goal -= below + tied;
    total -= below + tied;
    if (residuals.empty() || goal < 0) return pivot;
    if (goal == 0)
      return (double{std::ranges::min(residuals, {}, &Residual::value).value} + pivot) / 2;
  }
}

std::span<Residual> without_tails(std::span<Residual> residuals, Tails tails) {
  const auto drop = [&](std::size_t count, auto comes_first) {
    const auto end = residuals.begin() + static_cast<std::ptrdiff_t>(count);
    std::ranges::nth_element(residuals, end, comes_first, &Residual::value);
    residuals = residuals.subspan(count);
  };
  drop(tails.low, std::less{});
  drop(tails.high, std::greater{});
  return residuals;
}

}  // namespace tabbyboost
