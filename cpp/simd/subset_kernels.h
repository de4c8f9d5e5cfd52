// Transforms of an array that is indexed by the subsets of a tree's levels, one level at a time.
#pragma once

#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Calls `work(half, first)` for each run of indices from `first` that lack the bit `half`, for
/// each bit in turn. The short runs get a constant, so that their loops are unrolled.
template <class Work>
inline void each_level(std::size_t count, const Work& work) {
  const auto level = [&](const auto half) {
    for (std::size_t first = 0; first + half < count; first += 2 * half) work(half, first);
  };
  level(Constant<1>{});
  level(Constant<2>{});
  level(Constant<4>{});
  level(Constant<8>{});
  for (std::size_t half = 16; half < count; half *= 2) level(half);
}

inline void sum_over_subsets(double* values, std::size_t count) {
  each_level(count, [=](const auto half, std::size_t first) {
    for (std::size_t i = first; i < first + half; ++i) values[i + half] += values[i];
  });
}

/// Turns leaf values into dividends for `leaf`. Each level's bit changes its meaning from "the
/// right side" to "what knowing this split adds to the average of both".
inline void to_dividends(double* __restrict values, std::size_t count,
                         const double* __restrict right_chances, std::size_t leaf) {
  each_level(count, [=](const auto half, std::size_t first) {
    const double chance = right_chances[(count + first) >> (__builtin_ctzll(half) + 1)];
    const double surprise = ((leaf & half) != 0 ? 1 : 0) - chance;
    for (std::size_t i = first; i < first + half; ++i) {
      const double rise = values[i + half] - values[i];
      values[i] += chance * rise;
      values[i + half] = surprise * rise;
    }
  });
}

}  // namespace tabbyboost::TABBYBOOST_ISA
