// SHAP values of a table's rows. All the rows in one leaf of a tree share its explanation.
#pragma once

#include <cstddef>
#include <functional>

#include "predict/evaluator.h"

namespace tabbyboost {

/// Adds to the zeroed `result`, which is by row and output. Each of those has a value for each
/// feature and then the expected raw score, or with `pairs` a square matrix of that width whose
/// last row and column stay zero. Beside the result, this takes at most a few hundred MB.
void compute_shap(const Evaluator& evaluator, const Table& table, bool pairs, std::size_t threads,
                  const std::function<void()>& poll, double* result);

}  // namespace tabbyboost
