// The residuals of a leaf, for losses whose leaf values no Newton step finds well.
#pragma once

#include <cstddef>
#include <span>

namespace tabbyboost {

struct Residual {
  float value;
  float weight;
};

/// The value with the share `alpha` of the weight below it, in linear time. Reorders the residuals,
/// of which there is at least one.
double weighted_quantile(std::span<Residual> residuals, double alpha);

/// Numbers of residuals at the two ends of their range.
struct Tails {
  std::size_t low = 0;
  std::size_t high = 0;
};

/// The residuals between the tails, which must not overlap. Reorders the residuals.
std::span<Residual> without_tails(std::span<Residual> residuals, Tails tails);

}  // namespace tabbyboost
