#include "fit/scored_columns.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace tabbyboost {

void add_scored_features(ThreadPool& pool, const ScoringJob& job, const Options& options,
                         BinnedRows& binned) {
  const Table& source = *job.training.table;
  const std::span weights = job.training.labels.weights;
  const std::size_t inputs = inputs_of(binned.features).size();
  for (FeatureIndex index = 0; index < inputs; ++index) {
    const Feature& input = binned.features[index];
    const bool is_wanted = options.feature_weights.empty() || options.feature_weights[index] > 0;
    if (!input.reading.is_scored() || input.is_ignored || !is_wanted) continue;
    auto [features, columns] = learn_scored_features(pool, job, input, index);
    BinnedTable added =
        bin_table(pool, {source.rows, std::move(columns)},
                  PresentRows(source.rows, weights).selection(), weights, features, binned.options);
    std::ranges::move(features, std::back_inserter(binned.features));
    std::ranges::move(added.columns, std::back_inserter(binned.table.columns));
  }
  binned.table.features = binned.features;
}

}  // namespace tabbyboost
