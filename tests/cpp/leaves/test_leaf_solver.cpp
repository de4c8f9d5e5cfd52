// Leaf values against the Newton formula and the rules that amend it.
#include <algorithm>
#include <cmath>
#include <vector>

#include "check.h"
#include "leaves/leaf_solver.h"
#include "test_data.h"

using namespace tabbyboost;

namespace {

using Sums = std::vector<DerivativeSum>;

Sums random_sums(Random& random, std::size_t leaves) {
  return generate<DerivativeSum>(
      leaves, [&] { return DerivativeSum{10 * random.bell(), 0.1 + 10 * random.uniform()}; });
}

std::vector<double> first_step(Sums sums, const LeafOptions& options,
                               const std::vector<double>& rows = {}, double cap = 0) {
  LeafSolver solver;
  solver.start(sums.size(), !options.directions.empty(), Random(1));
  solver.step(sums, rows, options, cap);
  return {solver.values().begin(), solver.values().end()};
}

void a_step_is_the_gradient_over_the_penalised_hessian() {
  Random random(1);
  for (const std::size_t leaves : {1, 2, 64}) {
    for (const double l2 : {0.0, 3.0}) {
      const Sums sums = random_sums(random, leaves);
      const std::vector<double> values = first_step(sums, {.l2 = l2});
      const std::vector<double> capped = first_step(sums, {.l2 = l2}, {}, 0.5);
      for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
        CHECK(values[leaf] == sums[leaf].gradient / (sums[leaf].hessian + l2));
        CHECK(capped[leaf] == std::clamp(values[leaf], -0.5, 0.5));
      }
    }
  }
  // A leaf with no curvature stays at 0.
  CHECK(first_step({{0, 0}, {5, 0}}, {}) == std::vector<double>(2));
}

void steps_converge_where_plain_newton_steps_would_not() {
  // Half of a leaf's labels are 1, and its scores start at 5, so the best value for log loss is -5.
  // The first step overshoots to about -74, from where a plain step would be about 1e30.
  LeafSolver solver;
  solver.start(1, false, Random(1));
  for (int steps = 0; !solver.has_converged(); ++steps) {
    CHECK(steps < 20);
    const double probability = 1 / (1 + std::exp(-5 - solver.values()[0]));
    Sums sums = {{0.5 - probability, probability * (1 - probability)}};
    solver.step(sums, {}, {}, 0);
  }
  CHECK(is_near(solver.values()[0], -5, 0.01));
}

void steps_add_up_to_the_cap_and_a_new_tree_starts_afresh() {
  LeafSolver solver;
  const auto step = [&](double gradient) {
    Sums sums = {{gradient, 1}};
    solver.step(sums, {}, {}, 5);
    return solver.values()[0];
  };
  solver.start(1, false, Random(1));
  CHECK(step(2) == 2 && step(2) == 4 && step(2) == 5);
  CHECK(step(-3) == 4.5);  // After a turn, a step is at most half of the one before it.
  solver.start(1, false, Random(1));
  CHECK(step(4) == 4);
}

void a_small_leaf_takes_the_value_of_its_nearest_large_ancestor() {
  constexpr std::size_t kLeaves = 32;
  Random random(2);
  const Sums sums = random_sums(random, kLeaves);
  const auto rows = random_below<double>(random, kLeaves, 8);
  for (const std::size_t min_rows : {1, 4, 9, 30, 1000}) {
    const std::vector<double> values = first_step(sums, {.l2 = 2, .min_rows = min_rows}, rows);
    for (std::size_t leaf = 0; leaf < kLeaves; ++leaf) {
      // Split d sets bit d, so the leaves below an ancestor share the low bits of their indices.
      for (std::size_t mask = kLeaves - 1;; mask /= 2) {
        DerivativeSum total = {};
        double total_rows = 0;
        for (std::size_t other = 0; other < kLeaves; ++other) {
          if ((other & mask) != (leaf & mask)) continue;
          total.gradient += sums[other].gradient;
          total.hessian += sums[other].hessian;
          total_rows += rows[other];
        }
        if (total_rows < static_cast<double>(min_rows) && mask != 0) continue;
        CHECK(is_near(values[leaf], total.gradient / (total.hessian + 2), 1e-12));
        break;
      }
    }
  }
}

void two_leaves_in_the_wrong_order_get_their_weighted_mean() {
  const Sums sums = {{3, 1}, {-3, 3}, {1, 1}, {4, 2}};  // Their values are 3, -1, 1 and 2.
  const auto check = [&](std::vector<std::int8_t> directions, std::vector<double> expected) {
    const std::vector<double> values = first_step(sums, {.directions = directions});
    for (std::size_t leaf = 0; leaf < 4; ++leaf) CHECK(is_near(values[leaf], expected[leaf], 1e-8));
  };
  check({0, 0}, {3, -1, 1, 2});
  check({1, 0}, {0, 0, 1, 2});
  check({-1, 0}, {3, -1, 5.0 / 3, 5.0 / 3});
  check({0, 1}, {2, -1, 2, 2});
  check({0, -1}, {3, 0.2, 1, 0.2});
}

void constraints_hold_whatever_the_other_splits_say() {
  Random random(3);
  for (std::size_t trial = 0; trial < 200; ++trial) {
    const std::size_t depth = 1 + trial % 6;
    const auto directions = generate<std::int8_t>(depth, [&] { return random_signed(random, 1); });
    const Sums sums = random_sums(random, std::size_t{1} << depth);
    const std::vector<double> values = first_step(sums, {.directions = directions});
    for (std::size_t leaf = 0; leaf < sums.size(); ++leaf) {
      for (std::size_t d = 0; d < depth; ++d)
        CHECK((values[leaf | std::size_t{1} << d] - values[leaf]) * directions[d] >= 0);
      // Leaves that were pooled share one value, which is the Newton step of them all together.
      DerivativeSum pooled = {};
      for (std::size_t other = 0; other < sums.size(); ++other) {
        if (values[other] != values[leaf]) continue;
        pooled.gradient += sums[other].gradient;
        pooled.hessian += sums[other].hessian;
      }
      CHECK(is_near(values[leaf], pooled.gradient / pooled.hessian, 1e-6));
    }
  }
}

void noise_shrinks_with_the_curvature() {
  const std::vector<double> values = first_step(Sums(4096, {15, 12}), {.l2 = 3, .noise = 2});
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += (value - 1) * (value - 1);
  }
  CHECK(is_near(sum / 4096, 1, 0.03));
  CHECK(is_near(std::sqrt(squares / 4096), 2 / std::sqrt(12 + 3 + 1), 0.02));
}

}  // namespace

int main() {
  a_step_is_the_gradient_over_the_penalised_hessian();
  steps_converge_where_plain_newton_steps_would_not();
  steps_add_up_to_the_cap_and_a_new_tree_starts_afresh();
  a_small_leaf_takes_the_value_of_its_nearest_large_ancestor();
  two_leaves_in_the_wrong_order_get_their_weighted_mean();
  constraints_hold_whatever_the_other_splits_say();
  noise_shrinks_with_the_curvature();
}
