// The part that derived features play in a fit.
#pragma once

#include <span>

#include "boosting/options.h"
#include "boosting/training_set.h"
#include "scoring/scored_features.h"

namespace tabbyboost {

/// Learns and bins the features of each column of text or vectors that the `options` let trees use.
void add_scored_features(ThreadPool& pool, const ScoringJob& job, const Options& options,
                         BinnedRows& binned);

/// Extends the weights and the constraints, which the caller gives by input, to all the features.
void spread_to_derived(std::span<const Feature> features, Options& options);

}  // namespace tabbyboost
