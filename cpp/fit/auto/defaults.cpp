#include "fit/auto/defaults.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {
namespace {

constexpr std::size_t kTreesWithoutPilot = 500;
constexpr double kLeastOrderedRows = 100;
constexpr double kMostOrderedRows = 10000;
constexpr double kMostOrderedBinaryRows = 100000;
/// Each permutation and each combination costs memory in proportion to the rows.
constexpr std::size_t kLargeRows = 500000;

/// Follows the lengths that the pilot typically finds: longer for more rows, and twice as long for
/// other tasks as for two classes.
double rate_for(std::size_t trees, double rows, const Objective& objective) {
  const double for_thousand =
      (objective.classes == 2 ? 0.04 : 0.08) * std::pow(std::max(rows, 1000.0) / 20000, 0.3);
  return std::min(for_thousand * std::pow(1000 / static_cast<double>(trees), 0.85), 0.5);
}

/// Room for the statistics of single features, which every tree needs, and for some combinations.
std::size_t cache_bytes(const BinnedTable& table, const Objective& objective,
                        std::size_t permutations) {
  const auto features =
      static_cast<std::size_t>(std::ranges::count_if(table.columns, &BinnedColumn::has_ids));
  const std::size_t columns = 1 + 2 * permutations * std::min<std::size_t>(objective.outputs(), 10);
  const std::size_t rows = table.peers.greatest(table.rows);
  return features * columns * rows + std::clamp<std::size_t>(2000 * rows, 8 << 20, 96 << 20);
}

}  // namespace

std::size_t count_permutations(const Options& options, std::size_t rows) {
  return options.has_time ? 1 : options.permutation_count.value_or(rows > kLargeRows ? 2 : 4);
}

Plan make_plan(const Options& options, const BinnedTable& table, const Objective& objective) {
  const std::size_t all_rows = table.peers.total(table.training_rows);
  const auto rows = static_cast<double>(all_rows);
  Plan plan;
  plan.iterations = options.iterations.value_or(kTreesWithoutPilot);
  plan.learning_rate = options.learning_rate.value_or(rate_for(plan.iterations, rows, objective));
  plan.ordered = options.ordered.value_or(
      objective.classes > 0 && !objective.needs_calling_thread && !table.peers.is_shared() &&
      rows >= kLeastOrderedRows &&
      rows <= (objective.classes == 2 ? kMostOrderedBinaryRows : kMostOrderedRows));
  plan.leaf_estimation_iterations =
      options.leaf_estimation_iterations.value_or(objective.leaf_steps);
  const bool is_permuted = plan.ordered || has_statistics(table);
  plan.permutation_count = is_permuted ? count_permutations(options, all_rows) : 1;
  plan.combinations_per_level = all_rows > kLargeRows ? 2 : 4;
  if (options.row_sampling != RowSampling::kNone) {
    plan.subsample = options.subsample.value_or(
        rows < 100 ? 1 : std::clamp(std::pow(2000 / rows, 0.25), 0.15, 0.6));
  }
  // Hiding columns slows boosting down, which costs nothing where the tree count makes up for it.
  const auto columns =
      static_cast<double>(std::ranges::count(table.features, false, &Feature::is_ignored));
  plan.rsm =
      options.rsm.value_or(options.iterations ? 1 : std::clamp(std::sqrt(12 / columns), 0.6, 1.0));
  plan.used_ram_limit =
      options.used_ram_limit.value_or(cache_bytes(table, objective, plan.permutation_count));
  return plan;
}

}  // namespace tabbyboost
