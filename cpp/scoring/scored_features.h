// Features of text and of vectors. New rows are scored by a model of all the training rows, but
// each training row by one that never saw its label.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/feature.h"
#include "objective/label_store.h"
#include "support/thread_pool.h"

namespace tabbyboost {

struct ScoringJob {
  LabelledTable training;
  std::size_t classes = 0;
  bool has_time = false;
  std::uint64_t seed = 0;
};

struct ScoredFeatures {
  std::vector<Feature> features;
  std::vector<Column> columns;  ///< Their values on the training rows.
};

/// Learns the features of one input.
ScoredFeatures learn_scored_features(ThreadPool& pool, const ScoringJob& job, const Feature& input,
                                     FeatureIndex index);

/// Gives a model's own training rows held-out scores again, in a `table` that has a column for each
/// of the model's features. Its scorers have seen their labels.
void hold_out_scores(ThreadPool& pool, const ScoringJob& job, std::span<const Feature> features,
                     Table& table);

}  // namespace tabbyboost
