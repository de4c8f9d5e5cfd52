#include "fit/auto/members.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "derived/formulas.h"

namespace tabbyboost {
namespace {

/// How a member differs from the first. The counts are of the numeric columns that gained most.
struct Variation {
  std::size_t compared = 0;  ///< Each pair of them gets a difference and a ratio,
  std::size_t combined = 0;  ///< and each pair of these also a sum and a product.
  std::size_t exact = 0;
  std::size_t centred = 0;  ///< Each is set against its means by a few categories.
  std::optional<std::size_t> depth = {};
  std::optional<double> l2_leaf_reg = {};
  bool is_plain = false;
};

/// The usual effort takes the first. Each was kept for what it added to the blend of those before.
constexpr Variation kVariations[] = {
    {.compared = 16, .combined = 5, .exact = 6, .centred = 4, .is_plain = true},
    {.compared = 30, .depth = 7, .is_plain = true},
    {.exact = 10, .depth = 4, .l2_leaf_reg = 30},
    {.compared = 4,
     .combined = 4,
     .exact = 4,
     .centred = 4,
     .depth = 8,
     .l2_leaf_reg = 10,
     .is_plain = true},
    {.compared = 7, .combined = 7, .centred = 6},
};

/// The inputs that formulas may take, best first.
struct Ranking {
  std::vector<FeatureIndex> numbers;
  std::vector<FeatureIndex> repeating_numbers;
  std::vector<FeatureIndex> categories;
};

Ranking rank_inputs(const Options& options, const BinnedTable& table,
                    std::span<const double> gains) {
  constexpr double kMostDistinctShare = 0.75;
  const std::span inputs = inputs_of(table.features);
  std::vector<FeatureIndex> order;
  for (FeatureIndex index = 0; index < inputs.size(); ++index) {
    const bool is_free =
        options.monotone_constraints.empty() || options.monotone_constraints[index] == 0;
    if (gains[index] > 0 && is_free && !table.columns[index].is_sparse() &&
        inputs[index].origin == 0) {
      order.push_back(index);
    }
  }
  std::ranges::stable_sort(order, std::greater{}, [&](FeatureIndex index) { return gains[index]; });
  const auto sampled = static_cast<double>(std::min(table.training_rows, border_sample_size(1)));
  Ranking ranking;
  for (const FeatureIndex index : order) {
    const std::size_t values = table.columns[index].distinct_values;
    if (values <= 2 || !suits_inputs({Operation::kExactValue, {index}}, inputs)) continue;
    ranking.numbers.push_back(index);
    if (static_cast<double>(values) <= kMostDistinctShare * sampled)
      ranking.repeating_numbers.push_back(index);
  }
  for (const FeatureIndex index : order) {
    if (!ranking.numbers.empty() &&
        suits_inputs({Operation::kLessMean, {ranking.numbers.front(), index}}, inputs)) {
      ranking.categories.push_back(index);
    }
  }
  return ranking;
}

std::span<const FeatureIndex> best_of(std::span<const FeatureIndex> ranked, std::size_t count) {
  return ranked.first(std::min(count, ranked.size()));
}

std::vector<Formula> propose_formulas(const Ranking& ranking, const Variation& variation,
                                      std::size_t rows, std::size_t outputs) {
  constexpr std::size_t kCentringCategories = 3;
  // Statistics cost more for each class, and arithmetic takes a byte for each row.
  constexpr std::size_t kOutputsPerStatistic = 3;
  constexpr std::size_t kMostCells = 40'000'000;
  constexpr std::size_t kLeastFormulas = 24;
  std::vector<Formula> formulas;
  const std::size_t exact = variation.exact / ceil_div(outputs, kOutputsPerStatistic);
  for (const FeatureIndex number : best_of(ranking.repeating_numbers, exact))
    formulas.push_back({Operation::kExactValue, {number}});
  for (const FeatureIndex number : best_of(ranking.numbers, variation.centred)) {
    for (const FeatureIndex category : best_of(ranking.categories, kCentringCategories))
      formulas.push_back({Operation::kLessMean, {number, category}});
  }
  const std::span numbers = best_of(ranking.numbers, variation.compared);
  for (std::size_t second = 1; second < numbers.size(); ++second) {
    for (const FeatureIndex first : numbers.first(second)) {
      formulas.push_back({Operation::kDifference, {first, numbers[second]}});
      formulas.push_back({Operation::kRatio, {first, numbers[second]}});
      if (second >= variation.combined) continue;
      formulas.push_back({Operation::kSum, {first, numbers[second]}});
      formulas.push_back({Operation::kProduct, {first, numbers[second]}});
    }
  }
  formulas.resize(std::min(formulas.size(), std::max(kMostCells / rows, kLeastFormulas)));
  return formulas;
}

}  // namespace

std::vector<Options> further_members(const Options& options, const BinnedTable& table,
                                     std::size_t outputs, std::span<const double> gains) {
  // A few rows cannot weigh members. Very many classes or sparse columns make each one costly.
  constexpr std::size_t kLeastRows = 100;
  constexpr std::size_t kMostOutputs = 32;
  constexpr std::size_t kPermutationsForExactValues = 2;
  const std::size_t rows = table.workers.total(table.training_rows);
  if (rows < kLeastRows || outputs > kMostOutputs ||
      std::ranges::any_of(table.columns, &BinnedColumn::is_sparse)) {
    return {};
  }
  const Ranking ranking = rank_inputs(options, table, gains);
  std::vector<Options> members;
  for (const Variation& variation : kVariations) {
    Options& member = members.emplace_back(options);
    member.random_state += members.size();
    if (!member.derived_features)
      member.derived_features = propose_formulas(ranking, variation, rows, outputs);
    if (!member.depth) member.depth = variation.depth;
    if (!member.l2_leaf_reg) member.l2_leaf_reg = variation.l2_leaf_reg;
    if (!member.ordered && variation.is_plain) member.ordered = false;
    if (!member.permutation_count && variation.is_plain && !has_statistics(table))
      member.permutation_count = kPermutationsForExactValues;
    if (options.effort != Effort::kBest) break;
  }
  return members;
}

std::vector<Formula> proven_formulas(std::span<const Formula> formulas,
                                     std::span<const double> gains) {
  constexpr std::size_t kMostFormulas = 16;
  constexpr double kLeastShareOfGains = 0.002;
  const std::span own = gains.last(formulas.size());
  std::vector<double> sorted(own.begin(), own.end());
  std::ranges::sort(sorted, std::greater{});
  const double least =
      std::max(kLeastShareOfGains * std::accumulate(gains.begin(), gains.end(), 0.0),
               sorted.size() > kMostFormulas ? sorted[kMostFormulas] : 0);
  std::vector<Formula> proven;
  for (std::size_t index = 0; index < formulas.size(); ++index) {
    if (own[index] > least) proven.push_back(formulas[index]);
  }
  return proven;
}

}  // namespace tabbyboost
