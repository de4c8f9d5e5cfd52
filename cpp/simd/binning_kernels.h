// Numbers and category statistics to bins.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Compares `kBatch` values with every border.
template <std::size_t kBatch>
inline void count_borders_below(const double* values, const double* borders,
                                std::size_t border_count, std::int64_t* below) {
  constexpr std::size_t kLanes = kVectorBytes / sizeof(double);
  Vector<std::int64_t> counts[kBatch / kLanes] = {};
  for (std::size_t border = 0; border < border_count; ++border) {
    for (std::size_t part = 0; part < kBatch / kLanes; ++part) {
      counts[part] -= load<Vector<double>>(values + part * kLanes) > borders[border];
    }
  }
  __builtin_memcpy(below, counts, sizeof counts);
}

/// Bisects for `kBatch` values in step, so that their loads overlap and nothing is mispredicted.
template <std::size_t kBatch>
inline void bisect_borders(const double* values, const double* borders, std::size_t border_count,
                           std::int64_t* below) {
  const double* found[kBatch];
  for (std::size_t i = 0; i < kBatch; ++i) found[i] = borders;
  for (std::size_t span = border_count; span > 1; span -= span / 2) {
    for (std::size_t i = 0; i < kBatch; ++i) {
      found[i] += (values[i] > found[i][span / 2]) * (span / 2);
    }
  }
  for (std::size_t i = 0; i < kBatch; ++i) {
    below[i] = found[i] - borders + (border_count > 0 && values[i] > *found[i]);
  }
}

/// A value's bin is one more than the number of borders below it; NaN gets `missing_bin`.
inline void find_bins(const double* values, std::size_t count, const double* borders,
                      std::size_t border_count, std::uint16_t missing_bin, std::uint16_t* bins) {
  constexpr std::size_t kBatch = 16;
  std::int64_t below[kBatch];
  const auto finish = [&](std::size_t first, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) {
      const auto bin = static_cast<std::uint16_t>(below[i] + 1);
      bins[first + i] = __builtin_isnan(values[first + i]) ? missing_bin : bin;
    }
  };
  std::size_t row = 0;
  for (; row + kBatch <= count; row += kBatch) {
    if (border_count <= 2 * kVectorBytes) {
      count_borders_below<kBatch>(values + row, borders, border_count, below);
    } else {
      bisect_borders<kBatch>(values + row, borders, border_count, below);
    }
    finish(row, kBatch);
  }
  for (; row < count; ++row) {
    bisect_borders<1>(values + row, borders, border_count, below);
    finish(row, 1);
  }
}

inline void bin_statistics(const CategorySum* __restrict sums, std::size_t count,
                           const StatisticGrid& shared_grid, std::uint8_t* __restrict bins) {
  const StatisticGrid grid = shared_grid;
  for (std::size_t i = 0; i < count; ++i) {
    const float excess = sums[i].target + grid.shift;
    const float squashed =
        excess / (__builtin_fabsf(excess) + grid.softness * (sums[i].weight + grid.prior_weight));
    const float place = least(greatest(squashed * grid.scale + grid.offset, 0.0F), grid.last_bin);
    bins[i] = static_cast<std::uint8_t>(static_cast<std::int32_t>(place));
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
