// Work on all training rows once a tree's splits are known.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

template <class Bin>
inline void mark_bins(const Bin* __restrict bins, std::size_t count, BinTest test, LeafIndex bit,
                      LeafIndex* __restrict leaves) {
  const auto width = static_cast<std::uint16_t>(test.high - test.low);
  const LeafIndex inside = test.inside_goes_right ? bit : 0;
  const LeafIndex outside = inside ^ bit;
  for (std::size_t i = 0; i < count; ++i) {
    leaves[i] |= static_cast<std::uint16_t>(bins[i] - test.low) <= width ? inside : outside;
  }
}

/// Sets `bit` in the leaf index of each row from `first` on that the test sends right.
inline void mark_right(BinView column, std::size_t first, std::size_t count, BinTest test,
                       LeafIndex bit, LeafIndex* leaves) {
  if (column.wide) {
    mark_bins(static_cast<const std::uint16_t*>(column.data) + first, count, test, bit, leaves);
  } else {
    mark_bins(static_cast<const std::uint8_t*>(column.data) + first, count, test, bit, leaves);
  }
}

/// Sums `term(row)` over each leaf's rows. It calls `finish(leaf, sum)` with partial sums, perhaps
/// several times for one leaf, and the caller adds them up.
template <class Term, class Finish>
inline void scatter_sums(const LeafIndex* leaves, std::size_t count, std::size_t leaf_count,
                         const Term& term, const Finish& finish) {
  constexpr std::size_t kCopies = 4;
  constexpr std::size_t kMaxCopiedLeaves = 256;
  std::size_t row = 0;
  if (leaf_count <= kMaxCopiedLeaves) {
    // Consecutive rows add to different copies of the sums. With a single copy, each addition to a
    // large leaf would have to wait for the one before it.
    decltype(term(0)) copies[kCopies][kMaxCopiedLeaves + 1];
    for (auto& copy : copies) __builtin_memset(copy, 0, leaf_count * sizeof copy[0]);
    for (; row + kCopies <= count; row += kCopies) {
      for (std::size_t copy = 0; copy < kCopies; ++copy) {
        copies[copy][leaves[row + copy]] += term(row + copy);
      }
    }
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
      finish(leaf, copies[0][leaf] + copies[1][leaf] + copies[2][leaf] + copies[3][leaf]);
    }
  }
  for (; row < count; ++row) finish(leaves[row], term(row));
}

/// Sets `sums` to the sums of the derivatives in each leaf.
inline void sum_by_leaf(const Derivative* derivatives, const LeafIndex* leaves, std::size_t count,
                        std::size_t leaf_count, DerivativeSum* sums) {
  using Pair = Vector<double, 16>;
  __builtin_memset(sums, 0, leaf_count * sizeof *sums);
  scatter_sums(
      leaves, count, leaf_count, [=](std::size_t row) { return widen_pair(derivatives + row); },
      [=](std::size_t leaf, Pair sum) { store(sums + leaf, load<Pair>(sums + leaf) + sum); });
}

/// Sets `sums` to the weight in each leaf. With no `weights`, each row weighs 1.
inline void weigh_leaves(const float* weights, const LeafIndex* leaves, std::size_t count,
                         std::size_t leaf_count, double* sums) {
  __builtin_memset(sums, 0, leaf_count * sizeof *sums);
  const auto finish = [=](std::size_t leaf, double sum) { sums[leaf] += sum; };
  if (weights == nullptr) {
    scatter_sums(leaves, count, leaf_count, [](std::size_t) { return 1; }, finish);
  } else {
    scatter_sums(
        leaves, count, leaf_count, [=](std::size_t row) { return double{weights[row]}; }, finish);
  }
}

/// Adds the value of each row's leaf to the row's score.
inline void add_leaf_values(const double* __restrict values, const LeafIndex* __restrict leaves,
                            std::size_t count, double* __restrict scores) {
  for (std::size_t i = 0; i < count; ++i) scores[i] += values[leaves[i]];
}

}  // namespace tabbyboost::TABBYBOOST_ISA
