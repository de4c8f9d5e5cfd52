// Importances that follow from the trees alone. Each adds up to 100, unless all are 0.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "model/model.h"

namespace tabbyboost {

/// For each feature, the variance in the leaf values that its splits account for, with the leaves
/// weighted by `leaf_weights`. A combination's part goes equally to its members.
std::vector<double> value_changes(const Model& model, std::span<const float> leaf_weights);

/// For pairs of features, how far a split on one changes the effect of a split on the other.
std::vector<std::tuple<FeatureIndex, FeatureIndex, double>> interaction_strengths(
    const Model& model);

}  // namespace tabbyboost
