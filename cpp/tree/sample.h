// What the search for one tree's splits works on: some rows, and their fixed-point derivatives.
//
// Integer sums are exact, so histograms do not depend on who adds what in which order, and a
// sibling's is exactly its parent's less its own. Derivatives are scaled so that their magnitudes
// add up to at most 2^30. Rounding adds under 1 for each of at most 10^9 entries, so no sum over
// any of them leaves 32 bits, whatever the outliers.
#pragma once

#include <cstddef>
#include <vector>

#include "simd/kernels.h"
#include "support/buffer.h"
#include "support/peers.h"
#include "support/range.h"

namespace tabbyboost {

inline constexpr std::size_t kMaxRows = 500'000'000;
inline constexpr double kMaxEntries = 1e9;  ///< Of all peers together.
inline constexpr double kFixedPointTotal = 0x1p30;
/// Entries within a shard are numbered in 16 bits.
inline constexpr std::size_t kMaxShardEntries = 65535;

struct Sample {
  /// One series of derivatives, which needs histograms of its own.
  struct Channel {
    Range shards;                   ///< The shards that it covers.
    Buffer<PackedSum> derivatives;  ///< By entry.
  };

  Peers peers;  ///< Those whose samples are part of the same search.
  std::size_t size = 0;
  Buffer<RowIndex> rows;      ///< The table's row for each entry.
  std::vector<Range> shards;  ///< Runs of entries, small enough to stay in one core's cache.

  /// One for each output. In ordered mode, a body and then a tail for each supporting model's.
  std::vector<Channel> channels;
  bool has_tails = false;

  double hessian_scale = 1;  ///< Fixed-point units in a hessian of 1.
  double chance_score = 0;   ///< The deviation of a split's score under pure noise, in its units.
};

}  // namespace tabbyboost
