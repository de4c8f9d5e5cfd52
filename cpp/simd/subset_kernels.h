// Transforms of an array that is indexed by the subsets of a tree's splits. Bit d of an index tells
// whether split d is in the subset, and each transform makes one pass for each bit.
#pragma once

#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// For each bit `half` in turn, calls `work(half, first)` on every run of `half` indices that lack
/// the bit, where `first` starts the run. For short runs `half` is a compile-time constant, so that
/// their loops are unrolled.
template <class Work>
inline void for_each_bit(std::size_t count, const Work& work) {
  const auto pass = [&](const auto half) {
    for (std::size_t first = 0; first + half < count; first += 2 * half) work(half, first);
  };
  pass(Constant<1>{});
  pass(Constant<2>{});
  pass(Constant<4>{});
  pass(Constant<8>{});
  for (std::size_t half = 16; half < count; half *= 2) pass(half);
}

/// Replaces each value by the sum of the values at all subsets of its index.
inline void sum_over_subsets(double* values, std::size_t count) {
  for_each_bit(count, [=](const auto half, std::size_t first) {
    for (std::size_t i = first; i < first + half; ++i) values[i + half] += values[i];
  });
}

/// Turns a tree's leaf values into the Harsanyi dividends of a row in `leaf`; explain/tree_game.h
/// describes the game. Before its pass, a split's bit chooses between the left and the right side.
/// After it, the item without the bit is the weighted mean of the two sides, and the item with it
/// is what knowing the row's side adds to that mean. `right_probabilities` holds the share of each
/// node's weight that goes right, where node i has the children 2i and 2i + 1.
inline void to_dividends(double* __restrict values, std::size_t count,
                         const double* __restrict right_probabilities, std::size_t leaf) {
  for_each_bit(count, [=](const auto half, std::size_t first) {
    const double probability = right_probabilities[(count + first) >> (__builtin_ctzll(half) + 1)];
    const double surprise = ((leaf & half) != 0 ? 1 : 0) - probability;
    for (std::size_t i = first; i < first + half; ++i) {
      const double rise = values[i + half] - values[i];
      values[i] += probability * rise;
      values[i + half] = surprise * rise;
    }
  });
}

}  // namespace tabbyboost::TABBYBOOST_ISA
