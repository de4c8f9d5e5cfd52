#include "leaves/leaf_solver.h"

#include <algorithm>
#include <cmath>

#include "leaves/monotone.h"

namespace tabbyboost {
namespace {

// Newton steps end when no leaf moves by more than this share of its value plus this amount.
constexpr double kRelativeTolerance = 0.01;
constexpr double kAbsoluteTolerance = 1e-4;

/// Gives each leaf with too few rows the sums of its nearest ancestor that has enough.
void borrow_from_ancestors(std::span<DerivativeSum> sums, std::span<const double> rows,
                           double min_rows) {
  // At the depth with n nodes, node i is stored at n + i. Its children are nodes i and i + n of the
  // next depth.
  const std::size_t leaves = sums.size();
  std::vector<DerivativeSum> node_sums(2 * leaves);
  std::vector<double> node_rows(2 * leaves);
  std::ranges::copy(sums, &node_sums[leaves]);
  std::ranges::copy(rows, &node_rows[leaves]);
  for (std::size_t width = leaves / 2; width > 0; width /= 2) {
    for (std::size_t node = width; node < 2 * width; ++node) {
      for (const std::size_t child : {node + width, node + 2 * width}) {
        node_sums[node].gradient += node_sums[child].gradient;
        node_sums[node].hessian += node_sums[child].hessian;
        node_rows[node] += node_rows[child];
      }
    }
  }
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    std::size_t width = leaves;
    while (width > 1 && node_rows[width + leaf % width] < min_rows) width /= 2;
    sums[leaf] = node_sums[width + leaf % width];
  }
}

}  // namespace

void LeafSolver::start(std::size_t leaf_count, bool is_constrained, Random random) {
  is_constrained_ = is_constrained;
  random_ = random;
  values_.assign(leaf_count, 0);
  last_steps_.assign(leaf_count, 0);
  reach_.assign(leaf_count, HUGE_VAL);
}

void LeafSolver::step(std::span<DerivativeSum> sums, std::span<const double> rows,
                      const LeafOptions& options, double cap) {
  if (!rows.empty()) borrow_from_ancestors(sums, rows, static_cast<double>(options.min_rows));
  has_converged_ = true;
  for (std::size_t leaf = 0; leaf < values_.size(); ++leaf) {
    const double curvature = sums[leaf].hessian + options.l2;
    double step = curvature > 0 ? sums[leaf].gradient / curvature : 0;
    // A step that reverses the last one shows that the last one overshot, so later steps may go at
    // most half as far as it did.
    if (step * last_steps_[leaf] < 0) reach_[leaf] = std::abs(last_steps_[leaf]) / 2;
    step = std::clamp(step, -reach_[leaf], reach_[leaf]);
    if (cap > 0) step = std::clamp(step, -cap - values_[leaf], cap - values_[leaf]);
    values_[leaf] += last_steps_[leaf] = step;
    has_converged_ &=
        std::abs(step) <= kRelativeTolerance * std::abs(values_[leaf]) + kAbsoluteTolerance;
    if (options.noise > 0)
      values_[leaf] += options.noise * random_.bell() / std::sqrt(curvature + 1);
  }
  if (is_constrained_) make_monotone(options.directions, sums, values_);
}

}  // namespace tabbyboost
