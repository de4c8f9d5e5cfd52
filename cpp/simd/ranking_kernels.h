// Ranking the rows of one group with noise on their scores.
#pragma once

#include "simd/kernels.h"
#include "simd/math_kernels.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Multiplies each of the odds by u / (1 - u) for a uniform u, which adds logistic noise to its
/// logarithm.
inline void add_logistic_noise(std::uint64_t seed, const float* __restrict odds, std::size_t count,
                               float* __restrict keys) {
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
    const float uniform = random_uniform(seed, i);
    keys[std::size_t{i}] = odds[std::size_t{i}] * uniform / (1 - uniform);
  }
}

/// Lists the rows in descending order of their keys, which must be positive. A row's rank is the
/// number of keys above its own, and counting them has no branch to mispredict. The keys are
/// overwritten, and up to `kRankPadding` floats past their end are read.
inline void rank_by_counting(float* keys, std::size_t count, std::uint32_t* order) {
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  // Each key's lowest bits are replaced by its row number, so that no two keys are equal.
  for (std::uint32_t row = 0; row < static_cast<std::uint32_t>(count); ++row) {
    store(keys + row,
          (load<std::uint32_t>(keys + row) & ~std::uint32_t{kMostCountedRanks - 1}) | row);
  }
  for (std::size_t first = 0; first < count; first += kLanes) {
    const auto own = load<Vector<std::int32_t>>(keys + first);
    Vector<std::int32_t> above = {};
    for (std::size_t other = 0; other < count; ++other)
      above -= load<std::int32_t>(keys + other) > own;
    for (std::size_t lane = 0; lane < least(kLanes, count - first); ++lane) {
      order[above[lane]] = static_cast<std::uint32_t>(first + lane);
    }
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
