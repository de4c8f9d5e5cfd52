// The scores that an init model gives the rows of the fit that continues it.
//
// A model's category tables and scorers include the labels of its own training rows. So its scores
// on those rows look far better than they are, and further trees would learn nothing true. Such
// rows go through the old trees with ordered statistics and held-out scores instead, as they did
// when those trees were built.
#pragma once

#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "predict/evaluator.h"
#include "scoring/scored_features.h"

namespace tabbyboost {

/// Throws std::invalid_argument if the model has statistics whose recipes are unknown.
void check_can_continue(const Model& model);

/// Sketches the features of the training rows, which `table` holds binned and not yet shuffled.
RowSketch sketch_training_rows(ThreadPool& pool, const LabelledTable& source,
                               const BinnedTable& table, std::optional<std::size_t> all_rows = {});

/// The rows' own baseline plus the model's raw scores, by row and then output.
std::vector<double> plain_scores(ThreadPool& pool, const Evaluator& init_model,
                                 const LabelledTable& source);

/// The same for the model's own training rows. Each permutation of the coming fit gets scores of
/// its own, so the result is by row, permutation and output.
std::vector<double> replay_scores(ThreadPool& pool, const Evaluator& init_model,
                                  const LabelledTable& source, const ScoringJob& scoring,
                                  const Options& options);

}  // namespace tabbyboost
