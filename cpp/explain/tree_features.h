// Which of the caller's columns a tree's splits depend on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/model.h"

namespace tabbyboost {

/// The inputs behind one feature, or behind a combination and its conditions, each once.
std::vector<FeatureIndex> split_features(const Model& model, const Split& split);

struct TreeFeature {
  FeatureIndex feature;
  std::size_t split_mask;  ///< Bit d is set if split d depends on it.
};

std::vector<TreeFeature> tree_features(const Model& model, std::span<const Split> splits);

}  // namespace tabbyboost
