#include "fit/auto/defaults.h"

#include <algorithm>
#include <cmath>

#include "categorical/recipes.h"
#include "fit/auto/effort.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kDepth = 6;
constexpr double kL2LeafReg = 3;

/// The tree count where none is given and there are too few rows for a pilot.
constexpr std::size_t kTreesWithoutPilot = 500;

// Ordered boosting was better on each classification that was measured, and worse on some small
// regressions. It takes two to three times as long, which sets the upper limits.
constexpr double kLeastOrderedRows = 100;
constexpr double kMostOrderedRows = 10000;  ///< With several classes.
constexpr double kMostFastOrderedRows = 5000;
constexpr double kMostOrderedScores = 100000;  ///< Rows times outputs.

// Each permutation and each combination costs memory in proportion to the rows, so large tables get
// fewer of both.
constexpr std::size_t kLargeRows = 500000;
constexpr std::size_t kPermutationsIfLarge = 2;
constexpr std::size_t kCombinationsPerDepthIfLarge = 2;

/// The share of the rows that each tree's splits are chosen on. It falls slowly as the rows grow.
/// Ordered mode scores splits on tails, which are a part of those rows, so it takes more.
double subsample_for(double rows, bool is_ordered) {
  constexpr double kLeastSampledRows = 100;  // Smaller tables are used whole.
  constexpr double kPlainRows = 600;
  constexpr double kOrderedRows = 3600;
  constexpr double kRowsPower = 0.25;
  constexpr double kLeastShare = 0.15;
  constexpr double kGreatestShare = 0.6;
  if (rows < kLeastSampledRows) return 1;
  const double reference_rows = is_ordered ? kOrderedRows : kPlainRows;
  return std::clamp(std::pow(reference_rows / rows, kRowsPower), kLeastShare, kGreatestShare);
}

/// About five for each root of the dense columns, in whole packs.
std::size_t features_per_tree_for(std::size_t columns) {
  constexpr double kPerRoot = 5;
  constexpr std::size_t kLeastPacks = 3;
  const auto packs =
      static_cast<std::size_t>(std::lround(kPerRoot * std::sqrt(columns) / kPackWidth));
  return kPackWidth * std::max(packs, kLeastPacks);
}

/// Skipping borders blurs a sharp step a little. That is worth it only for labels, which are noisy,
/// and where each leaf has several histograms to scan, with few rows to each.
std::size_t border_step_for(double rows, const Objective& objective, bool is_ordered) {
  constexpr double kMostRowsForFour = 2500;
  constexpr double kMostRowsForTwo = 7500;
  constexpr double kOrderedHistograms = 3;
  if (objective.classes == 0 || (!is_ordered && objective.outputs() == 1)) return 1;
  const double each =
      rows / static_cast<double>(objective.outputs()) / (is_ordered ? kOrderedHistograms : 1);
  return each <= kMostRowsForFour ? 4 : each <= kMostRowsForTwo ? 2 : 1;
}

/// Room for the statistics of single features, which every tree needs, and for some combinations.
std::size_t cache_bytes(const BinnedTable& table, std::size_t features, const Objective& objective,
                        std::size_t permutations) {
  // A feature takes a byte for each row in each of its columns: one for the count, and one for each
  // prior, permutation and output. The budget changes only the time that a fit takes.
  constexpr std::size_t kMostCachedOutputs = 10;
  constexpr std::size_t kCombinationBytesPerRow = 2000;
  constexpr std::size_t kLeastCombinationBytes = 8 << 20;
  constexpr std::size_t kMostCombinationBytes = 96 << 20;
  const std::size_t columns =
      1 + kPriorCount * permutations * std::min(objective.outputs(), kMostCachedOutputs);
  const std::size_t rows = table.workers.greatest(table.rows);
  return features * columns * rows +
         std::clamp(kCombinationBytesPerRow * rows, kLeastCombinationBytes, kMostCombinationBytes);
}

}  // namespace

double rate_for(std::size_t trees, double rows, const Objective& objective) {
  // The rates for a reference fit, and the powers by which they follow the rows and the trees.
  constexpr double kBinaryRate = 0.04;
  constexpr double kOtherRate = 0.08;
  constexpr double kReferenceRows = 20000;
  constexpr double kReferenceTrees = 1000;
  constexpr double kRowsPower = 0.3;
  constexpr double kTreesPower = 0.85;
  constexpr double kLeastRows = 1000;  // Smaller tables get the rate of this many rows.
  constexpr double kHighestRate = 0.5;
  const double for_rows = objective.rate_share *
                          (objective.classes == 2 ? kBinaryRate : kOtherRate) *
                          std::pow(std::max(rows, kLeastRows) / kReferenceRows, kRowsPower);
  return std::min(for_rows * std::pow(kReferenceTrees / static_cast<double>(trees), kTreesPower),
                  kHighestRate);
}

bool is_lookup(std::size_t values, std::size_t rows) {
  const auto count = static_cast<double>(values);
  return static_cast<double>(rows) >= 2 * count * std::sqrt(count);
}

std::size_t count_permutations(const Options& options, std::size_t rows) {
  return options.has_time
             ? 1
             : options.permutation_count.value_or(rows > kLargeRows
                                                      ? kPermutationsIfLarge
                                                      : spending_of(options.effort).permutations);
}

Plan make_plan(const Options& options, const BinnedTable& table, const Objective& objective) {
  const std::size_t all_rows = table.workers.total(table.training_rows);
  const auto rows = static_cast<double>(all_rows);
  Plan plan;
  plan.weight = options.weight;
  plan.random_state = options.random_state;
  plan.depth = options.depth.value_or(kDepth);
  plan.l2_leaf_reg = options.l2_leaf_reg.value_or(kL2LeafReg);
  plan.derived_features = options.derived_features.value_or(std::vector<Formula>());
  // The table may hold the formulas of other plans.
  std::size_t dense = plan.derived_features.size();
  const auto exact_values = static_cast<std::size_t>(
      std::ranges::count(plan.derived_features, Operation::kExactValue, &Formula::operation));
  std::size_t with_ids = exact_values;
  for (std::size_t index = 0; index < count_without_formulas(table.features); ++index) {
    dense += table.columns[index].is_sparse() ? 0 : 1;
    with_ids += table.columns[index].has_ids() ? 1 : 0;
  }
  plan.has_statistics = with_ids > 0;
  plan.iterations = options.iterations.value_or(kTreesWithoutPilot);
  plan.learning_rate = options.learning_rate.value_or(rate_for(plan.iterations, rows, objective));
  plan.ordered = options.ordered.value_or(
      (options.effort != Effort::kFast || rows <= kMostFastOrderedRows) && objective.classes > 0 &&
      !objective.needs_calling_thread && !table.workers.is_distributed() &&
      rows >= kLeastOrderedRows && (objective.outputs() == 1 || rows <= kMostOrderedRows) &&
      rows * static_cast<double>(objective.outputs()) <= kMostOrderedScores &&
      !std::ranges::any_of(table.columns, &BinnedColumn::is_sparse));
  plan.group_copies = options.group_copies.value_or(false);
  plan.leaf_estimation_iterations =
      options.leaf_estimation_iterations.value_or(objective.leaf_steps);
  plan.permutation_count = plan.is_permuted() ? count_permutations(options, all_rows) : 1;
  plan.combinations_per_depth = all_rows > kLargeRows
                                    ? kCombinationsPerDepthIfLarge
                                    : spending_of(options.effort).combinations_per_depth;
  // Exact values alone are few, and their combinations would take most of a member's time.
  if (with_ids == exact_values) plan.combinations_per_depth /= 2;
  plan.border_step = options.border_step.value_or(border_step_for(rows, objective, plan.ordered));
  plan.features_per_tree = options.features_per_tree.value_or(features_per_tree_for(dense));
  if (options.row_sampling != RowSampling::kNone) {
    plan.subsample = options.subsample.value_or(subsample_for(rows, plan.ordered));
  }
  plan.used_ram_limit = options.used_ram_limit.value_or(
      cache_bytes(table, with_ids, objective, plan.permutation_count));
  return plan;
}

}  // namespace tabbyboost
