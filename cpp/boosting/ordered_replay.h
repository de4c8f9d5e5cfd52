// Sends a model's own training rows through its trees, with ordered statistics in place of its
// tables.
#pragma once

#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "predict/evaluator.h"

namespace tabbyboost {

/// Returns the raw scores, with the baseline, by row, fold and output.
std::vector<double> replay_trees(Team& team, const Evaluator& evaluator,
                                 const LabelledTable& source, const Options& options);

}  // namespace tabbyboost
