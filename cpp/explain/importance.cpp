#include "explain/importance.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <stdexcept>

#include "explain/tree_features.h"

namespace tabbyboost {
namespace {

double split_variance(std::span<const float> values, std::span<const float> weights,
                      std::size_t bit) {
  double sum = 0;
  for (std::size_t right = bit; right < values.size(); right = (right + 1) | bit) {
    const double first = weights[(right ^ bit) & (weights.size() - 1)];
    const double second = weights[right & (weights.size() - 1)];
    const double rise = double{values[right]} - values[right ^ bit];
    if (first > 0 && second > 0) sum += rise * rise * first * second / (first + second);
  }
  return sum;
}

double split_contrast(std::span<const float> values, std::size_t leaves, std::size_t first,
                      std::size_t second) {
  double total = 0;
  for (; !values.empty(); values = values.subspan(leaves)) {
    double sum = 0;
    for (std::size_t leaf = 0; leaf < leaves; ++leaf)
      sum += ((leaf >> first ^ leaf >> second) & 1) != 0 ? values[leaf] : -values[leaf];
    total += std::abs(sum);
  }
  return total;
}

/// Calls `work(splits' features, values, first leaf)` for each tree.
template <class Work>
void each_tree(const Model& model, const Work& work) {
  const std::vector<TreePlace> places = tree_places(model);
  std::vector<std::vector<FeatureIndex>> features;
  for (std::size_t tree = 0; tree < model.depths.size(); ++tree) {
    features.clear();
    for (std::size_t split = places[tree].split; split < places[tree + 1].split; ++split) {
      features.push_back(split_features(model, model.splits[split]));
    }
    work(features,
         std::span(model.leaf_values)
             .subspan(places[tree].leaf * model.outputs(), model.outputs() << features.size()),
         places[tree].leaf);
  }
}

}  // namespace

std::vector<double> value_changes(const Model& model, std::span<const float> leaf_weights) {
  if (leaf_weights.size() != model.leaf_weights.size())
    throw std::invalid_argument("each leaf needs a weight");
  std::vector<double> changes(model.inputs().size());
  each_tree(model, [&](const auto& features, std::span<const float> values,
                       std::size_t first_leaf) {
    const std::span weights = leaf_weights.subspan(first_leaf, std::size_t{1} << features.size());
    for (std::size_t depth = 0; depth < features.size(); ++depth) {
      const double change = split_variance(values, weights, std::size_t{1} << depth);
      for (const FeatureIndex feature : features[depth])
        changes[feature] += change / static_cast<double>(features[depth].size());
    }
  });
  const double total = std::accumulate(changes.begin(), changes.end(), 0.0);
  for (double& change : changes) change = total > 0 ? 100 * change / total : 0;
  return changes;
}

std::vector<std::tuple<FeatureIndex, FeatureIndex, double>> interaction_strengths(
    const Model& model) {
  std::map<std::pair<FeatureIndex, FeatureIndex>, double> by_pair;
  double total = 0;
  each_tree(model, [&](const auto& features, std::span<const float> values, std::size_t) {
    for (std::size_t first = 0; first < features.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        const double share =
            split_contrast(values, std::size_t{1} << features.size(), first, second) /
            static_cast<double>(features[first].size() * features[second].size());
        for (const FeatureIndex a : features[first]) {
          for (const FeatureIndex b : features[second]) {
            if (a == b) continue;
            by_pair[std::minmax(a, b)] += share;
            total += share;
          }
        }
      }
    }
  });
  std::vector<std::tuple<FeatureIndex, FeatureIndex, double>> strengths;
  strengths.reserve(by_pair.size());
  for (const auto& [pair, sum] : by_pair)
    strengths.emplace_back(pair.first, pair.second, total > 0 ? 100 * sum / total : 0);
  std::ranges::stable_sort(strengths, std::greater{},
                           [](const auto& entry) { return std::get<2>(entry); });
  return strengths;
}

}  // namespace tabbyboost
