// New models from old ones.
#pragma once

#include <span>

#include "model/model.h"
#include "support/range.h"

namespace tabbyboost {

/// The model of some of the trees. The bias belongs to the first tree.
Model slice_trees(const Model& model, Range trees);

/// The model whose raw scores are the weighted sum of theirs. Features are matched by name.
Model sum_models(std::span<const Model* const> models, std::span<const double> weights);

}  // namespace tabbyboost
