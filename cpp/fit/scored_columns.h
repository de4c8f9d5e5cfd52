// The part that columns of text and vectors play in a fit.
#pragma once

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "scoring/scored_features.h"

namespace tabbyboost {

/// Learns and bins the features of each column of text or vectors that the `options` let trees use.
void add_scored_features(ThreadPool& pool, const ScoringJob& job, const Options& options,
                         BinnedRows& binned);

}  // namespace tabbyboost
