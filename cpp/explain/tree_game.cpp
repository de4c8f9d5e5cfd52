#include "explain/tree_game.h"

#include <algorithm>
#include <functional>

#include "simd/kernels.h"

namespace tabbyboost {

void TreeGame::start(std::span<const float> leaf_weights, std::span<const TreeFeature> features) {
  leaves_ = leaf_weights.size();
  features_ = features;
  node_weights_.resize(2 * leaves_);
  right_probabilities_.resize(leaves_);
  std::ranges::copy(leaf_weights, &node_weights_[leaves_]);
  for (std::size_t node = leaves_ - 1; node > 0; --node) {
    const double weight = node_weights_[node] =
        node_weights_[2 * node] + node_weights_[2 * node + 1];
    right_probabilities_[node] = weight > 0 ? node_weights_[2 * node + 1] / weight : 0.5;
  }
  // The features behind a set of splits are all features, less those that only the other splits
  // use. So first count, for each set, the features whose splits all lie within it.
  sums_.assign(leaves_, 0);
  for (const TreeFeature& feature : features) ++sums_[feature.split_mask];
  kernels().sum_over_subsets(sums_.data(), leaves_);
  per_feature_.resize(leaves_);
  per_partner_.resize(leaves_);
  for (std::size_t splits = 0; splits < leaves_; ++splits) {
    const double count = sums_[leaves_ - 1] - sums_[leaves_ - 1 - splits];
    per_feature_[splits] = count > 0 ? 1 / count : 0;
    per_partner_[splits] = count > 1 ? 0.5 / (count - 1) : 0;
  }
}

double TreeGame::expected_value(const float* leaf_values) const {
  double sum = 0;
  for (std::size_t leaf = 0; leaf < leaves_; ++leaf) {
    sum += leaf_values[leaf] * (node_weights_[1] > 0 ? node_weights_[leaves_ + leaf] : 1);
  }
  return sum / (node_weights_[1] > 0 ? node_weights_[1] : static_cast<double>(leaves_));
}

void TreeGame::find_dividends(const float* leaf_values, std::size_t leaf) {
  dividends_.assign(leaf_values, leaf_values + leaves_);
  kernels().to_dividends(dividends_.data(), leaves_, right_probabilities_.data(), leaf);
}

void TreeGame::sum_subsets(const std::vector<double>& fractions) {
  std::ranges::transform(dividends_, fractions, sums_.begin(), std::multiplies{});
  kernels().sum_over_subsets(sums_.data(), leaves_);
}

void TreeGame::share_out(const float* leaf_values, std::size_t leaf, bool pairs, double* shares) {
  const std::size_t count = features_.size();
  const auto without = [&](std::size_t splits) { return sums_[(leaves_ - 1) & ~splits]; };
  find_dividends(leaf_values, leaf);
  sum_subsets(per_feature_);
  for (std::size_t index = 0; index < count; ++index) {
    shares[pairs ? index * (count + 1) : index] = without(0) - without(features_[index].split_mask);
  }
  if (!pairs) return;
  sum_subsets(per_partner_);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const std::size_t first = features_[a].split_mask;
      const std::size_t second = features_[b].split_mask;
      const double joint = without(0) - without(first) - without(second) + without(first | second);
      shares[a * count + b] = shares[b * count + a] = joint;
      shares[a * (count + 1)] -= joint;
      shares[b * (count + 1)] -= joint;
    }
  }
}

}  // namespace tabbyboost
