// Arithmetic on a block of rows, through the one exp and log of training.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>

#include "objective/objective.h"

namespace tabbyboost {

using BlockFloats = std::array<float, kObjectiveBlock>;

/// e to the power of `exponent(row)`, which is held within ±40.
template <class Exponent>
BlockFloats block_exp(std::size_t count, const Exponent& exponent) {
  BlockFloats values;
  for (std::size_t row = 0; row < count; ++row) values[row] = static_cast<float>(exponent(row));
  kernels().exponentiate(values.data(), count);
  return values;
}

/// ln(1 + e^-|argument(row)|).
template <class Argument>
BlockFloats block_soft_tail(std::size_t count, const Argument& argument) {
  BlockFloats values = block_exp(count, [&](std::size_t row) { return -std::abs(argument(row)); });
  for (std::size_t row = 0; row < count; ++row) values[row] += 1;
  kernels().take_logarithms(values.data(), count);
  return values;
}

/// Sums the terms in eight separate lanes, so that an addition need not wait for the one before it.
template <class Term>
double sum_in_lanes(std::size_t count, const Term& term) {
  std::array<double, 8> lanes = {};
  std::size_t first = 0;
  for (; first + lanes.size() <= count; first += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(first + lane);
  }
  for (; first < count; ++first) lanes[0] += term(first);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

inline Derivative derivative(double gradient, double hessian) {
  return {static_cast<float>(gradient), static_cast<float>(hessian)};
}

}  // namespace tabbyboost
