// Ranking the rows of one group with noise on their scores.
#pragma once

#include "simd/kernels.h"
#include "simd/math_kernels.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Multiplies odds by u / (1 - u), which adds logistic noise to their logarithms.
inline void shake_odds(std::uint64_t seed, const float* __restrict odds, std::size_t count,
                       float* __restrict keys) {
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
    const float chance = random_uniform(seed, i);
    keys[std::size_t{i}] = odds[std::size_t{i}] * chance / (1 - chance);
  }
}

/// Lists the rows from the greatest positive key down, by counting the keys above each: there is no
/// branch to mispredict. The keys are used up, and `kRankPadding` more are read.
inline void rank_by_counting(float* keys, std::size_t count, std::uint32_t* order) {
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  // A key's last bits become its row, so that no two are equal.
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
