// The residuals of a leaf, for losses whose leaf values no Newton step finds well.
#pragma once

#include <span>

namespace tabbyboost {

struct Residual {
  float value;
  float weight;
};

/// The value with the share `alpha` of the weight below it, in linear time. Reorders the residuals,
/// of which there is at least one.
double weighted_quantile(std::span<Residual> residuals, double alpha);

}  // namespace tabbyboost
