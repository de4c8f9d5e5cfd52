// Features that are computed from one or two numeric columns, a and b. With constants c:
//
//   kDifference, kProduct, kRatio   a - b, a * b and a / b.
//   kSum         a + c[0] * b, where c[0] brings b to the spread of a.
//   kLessMean    a - c[b], where b is a category's id. The last constant serves any higher id.
//   kExactValue  A category: level i if a is in [c[2i - 2], c[2i - 1]), and otherwise unseen.
#pragma once

#include <cstddef>
#include <span>

#include "data/feature.h"

namespace tabbyboost {

/// Whether the formula can be computed from these of the `inputs`.
bool suits_inputs(const Formula& formula, std::span<const Feature> inputs);

/// Replaces each value of `a` by the formula's. Category ids are given and returned as numbers.
void apply_formula(const Derivation& how, std::span<double> a, const double* b);

}  // namespace tabbyboost
