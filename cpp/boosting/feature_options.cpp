#include "boosting/feature_options.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "derived/operations.h"

namespace tabbyboost {
namespace {

/// A derived feature joins each set that holds all its inputs.
void spread_interactions(std::span<const Feature> features, std::size_t first, Options& options) {
  std::vector<std::vector<FeatureIndex>>& sets = options.interaction_constraints;
  const auto holds = [](const std::vector<FeatureIndex>& set, FeatureIndex input) {
    return std::ranges::binary_search(set, input);
  };
  for (auto index = static_cast<FeatureIndex>(first); index < features.size(); ++index) {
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

/// The options cover the features before `first`.
void spread_from(std::span<const Feature> features, std::size_t first, Options& options) {
  std::vector<double>& weights = options.feature_weights;
  weights.resize(features.size(), 1);
  for (std::size_t index = first; index < features.size(); ++index) {
    const std::vector<FeatureIndex>& own = features[index].derivation.inputs;
    weights[index] = std::min(weights[own.front()], weights[own.back()]);
  }
  if (!options.monotone_constraints.empty()) spread_directions(features, options);
  if (!options.interaction_constraints.empty()) spread_interactions(features, first, options);
}

}  // namespace

void spread_to_derived(std::span<const Feature> features, Options& options) {
  const std::span inputs = inputs_of(features);
  if (inputs.size() == features.size()) return;
  spread_from(features, inputs.size(), options);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index].has_own_values()) options.feature_weights[index] = 0;
  }
}

Options with_formulas(Options options, std::span<const Feature> features,
                      std::span<const Formula> seen) {
  const std::size_t first = count_without_formulas(features);
  if (first == features.size()) return options;
  spread_from(features, first, options);
  for (std::size_t index = first; index < features.size(); ++index) {
    const Derivation& how = features[index].derivation;
    if (std::ranges::find(seen, Formula{how.operation, how.inputs}) == seen.end())
      options.feature_weights[index] = 0;
  }
  return options;
}

}  // namespace tabbyboost
