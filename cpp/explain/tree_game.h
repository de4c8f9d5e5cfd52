// Exact Shapley values of one oblivious tree, in O(depth · 2^depth) for a leaf.
//
// The game is that of path-dependent TreeSHAP (Lundberg et al., 2020). A split is known when all
// its features are; at any other, both sides are averaged by their training weight, with the last
// split at the root. One pass over the leaves for each split gives the game's Harsanyi dividend for
// every set of splits, and a dividend belongs in equal parts to the features behind those splits.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "explain/tree_features.h"

namespace tabbyboost {

/// One thread's space, which serves one tree at a time.
class TreeGame {
 public:
  void start(std::span<const float> leaf_weights, std::span<const TreeFeature> features);

  /// The tree's value when nothing is known.
  double expected_value(const float* leaf_values) const;

  /// Writes the share of each of the tree's features in the value of this leaf. With `pairs`, that
  /// is a symmetric matrix whose rows add up to those shares.
  void share_out(const float* leaf_values, std::size_t leaf, bool pairs, double* shares);

 private:
  void find_dividends(const float* leaf_values, std::size_t leaf);
  /// For each set of splits, sums the dividends of its subsets, each times its fraction.
  void sum_subsets(const std::vector<double>& fractions);

  std::size_t leaves_ = 0;
  std::span<const TreeFeature> features_;
  /// Node i has the children 2i and 2i + 1, and the leaves follow the inner nodes.
  std::vector<double> node_weights_;
  std::vector<double> right_probabilities_;
  std::vector<double> per_feature_;  ///< By set of splits: one over the number of its features,
  std::vector<double> per_partner_;  ///< and one over twice the number less one.
  std::vector<double> dividends_;
  std::vector<double> sums_;
};

}  // namespace tabbyboost
