// Extends the weights and the constraints, which the caller gives by input, to derived features.
#pragma once

#include <span>

#include "boosting/options.h"

namespace tabbyboost {

/// For features with no formulas among them.
void spread_to_derived(std::span<const Feature> features, Options& options);

/// Extends such options further, to the formulas. Those that are not `seen` get weight 0.
Options with_formulas(Options options, std::span<const Feature> features,
                      std::span<const Formula> seen);

}  // namespace tabbyboost
