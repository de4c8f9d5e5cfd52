// Sends a model's own training rows through its trees, with ordered statistics in place of its
// category tables. Those include each row's own label, so they would make its scores too good.
#pragma once

#include <optional>
#include <vector>

#include "objective/label_store.h"
#include "predict/evaluator.h"

namespace tabbyboost {

/// The permutations of the coming fit, which the replay must follow.
struct ReplaySettings {
  std::size_t permutation_count = 1;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> shuffle_seed;  ///< As for `first_order`.
};

/// Returns the raw scores, with the baseline, by row, permutation and output.
std::vector<double> replay_trees(ThreadPool& pool, const Evaluator& evaluator,
                                 const LabelledTable& source, const ReplaySettings& settings);

}  // namespace tabbyboost
