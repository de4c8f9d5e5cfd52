// From raw scores to predictions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tabbyboost {

enum class Link : std::uint8_t {
  kIdentity,
  kSigmoid,  ///< One score gives the probabilities of two classes.
  kSoftmax,
  kExponent,
  kSigmoidOfEach,
  kSigmoidShares,    ///< The sigmoid of each, over the sum of those.
  kSorted,           ///< Quantiles, which then cannot cross.
  kMeanAndVariance,  ///< From a mean and the logarithm of a deviation.
};

bool gives_probabilities(Link link);

std::size_t prediction_width(Link link, std::size_t outputs);

/// Replaces a row's `outputs` raw scores by its `prediction_width` predictions.
void apply_link(Link link, std::size_t outputs, double* row);

}  // namespace tabbyboost
