// What the search for one tree's splits works on: some rows, and their fixed-point derivatives.
//
// Integer sums are exact, so histograms do not depend on who adds what in which order, and a
// sibling's is exactly its parent's less its own. Derivatives are scaled so that their magnitudes
// add up to at most 2^30. Rounding adds under 1 for each of at most 10^9 entries, so no sum over
// any of them leaves 32 bits, whatever the outliers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "simd/kernels.h"
#include "support/buffer.h"
#include "support/range.h"
#include "support/workers.h"

namespace tabbyboost {

inline constexpr std::size_t kMaxRows = 500'000'000;
inline constexpr double kMaxEntries = 1e9;  ///< Of all workers together.
inline constexpr double kFixedPointTotal = 0x1p30;
/// Entries within a shard are numbered in 16 bits.
inline constexpr std::size_t kMaxShardEntries = 65535;

struct Sample {
  /// One series of derivatives, which needs histograms of its own.
  struct Channel {
    Range shards;                   ///< The shards that it covers.
    Buffer<PackedSum> derivatives;  ///< By entry.
  };

  Workers workers;  ///< The workers whose samples join this search.
  std::size_t size = 0;
  Buffer<RowIndex> rows;      ///< The table's row for each entry.
  std::vector<Range> shards;  ///< Runs of entries, small enough to stay in one core's cache.

  /// In plain mode there is one channel for each output. In ordered mode, each output has two for
  /// each supporting model: its body and then its tail.
  std::vector<Channel> channels;
  bool has_tails = false;

  double hessian_scale = 1;  ///< Fixed-point units in a hessian of 1.
  /// The standard deviation that a split's score would have if the gradients were pure noise.
  double null_deviation = 0;

  /// The least keeps a hessian that was rounded to nothing from making a huge score.
  double fixed_point_l2(double l2) const {
    constexpr double kLeast = 8;
    return std::max(l2 * hessian_scale, kLeast);
  }
};

}  // namespace tabbyboost
