#include "fit/derived_features.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "derived/operations.h"

namespace tabbyboost {
namespace {

/// A derived feature joins each set that holds all its inputs.
void spread_interactions(std::span<const Feature> features, Options& options) {
  std::vector<std::vector<FeatureIndex>>& sets = options.interaction_constraints;
  const std::size_t inputs = inputs_of(features).size();
  const auto holds = [](const std::vector<FeatureIndex>& set, FeatureIndex input) {
    return std::ranges::binary_search(set, input);
  };
  for (auto index = static_cast<FeatureIndex>(inputs); index < features.size(); ++index) {
    const std::vector<FeatureIndex>& own = features[index].derivation.inputs;
    bool has_set = false;
    for (std::vector<FeatureIndex>& set : sets) {
      if (!holds(set, own.front()) || !holds(set, own.back())) continue;
      set.push_back(index);
      has_set = true;
    }
    if (!has_set && own.size() == 1) sets.push_back({own.front(), index});
    if (!has_set && own.size() > 1) options.feature_weights[index] = 0;
  }
}

/// A constrained column is seen only through the features that rise with it.
void spread_directions(std::span<const Feature> features, Options& options) {
  std::vector<std::int8_t>& directions = options.monotone_constraints;
  directions.resize(features.size());
  for (std::size_t index = features.size(); index-- > 0;) {
    const Derivation& how = features[index].derivation;
    for (const FeatureIndex input : how.inputs) {
      if (directions[input] == 0) continue;
      if (keeps_order(how.operation)) directions[index] = directions[input];
      if (!keeps_order(how.operation)) options.feature_weights[index] = 0;
    }
    if (features[index].is_categorical && std::exchange(directions[index], 0) != 0)
      options.feature_weights[index] = 0;
  }
}

}  // namespace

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

void spread_to_derived(std::span<const Feature> features, Options& options) {
  const std::span inputs = inputs_of(features);
  if (inputs.size() == features.size()) return;
  std::vector<double>& weights = options.feature_weights;
  weights.resize(features.size(), 1);
  for (std::size_t index = inputs.size(); index < features.size(); ++index) {
    const std::vector<FeatureIndex>& own = features[index].derivation.inputs;
    weights[index] = std::min(weights[own.front()], weights[own.back()]);
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index].has_own_values()) weights[index] = 0;
  }
  if (!options.monotone_constraints.empty()) spread_directions(features, options);
  if (!options.interaction_constraints.empty()) spread_interactions(features, options);
}

}  // namespace tabbyboost
