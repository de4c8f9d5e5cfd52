// Sends a model's own training rows through its trees, with ordered statistics in place of its
// tables.
#pragma once

#include <cstddef>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "model/model.h"

namespace tabbyboost {

inline constexpr std::size_t kMostReplayedFolds = 8;

/// Adds the trees' scores to `scores`, which is by row, fold and output.
void replay_trees(Team& team, const Model& model, const LabelledTable& source, std::size_t folds,
                  const Options& options, double* scores);

}  // namespace tabbyboost
