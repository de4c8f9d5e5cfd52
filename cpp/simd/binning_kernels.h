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

inline void bin_statistics(const CategorySum* sums, std::size_t count,
                           const StatisticGrid& shared_grid, std::uint8_t* bins) {
  using Ints = Vector<std::int32_t>;
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  const StatisticGrid grid = shared_grid;
  const auto bin_vector = [&](const CategorySum* first) {
    const auto low = load<Ints>(first);
    const auto high = load<Ints>(first + kLanes / 2);
    const Floats excess = bits_as<Floats>(shuffle<unzipped_lane<0>>(low, high)) + grid.shift;
    const Floats weight = bits_as<Floats>(shuffle<unzipped_lane<1>>(low, high)) + grid.prior_weight;
    const auto size = bits_as<Floats>(bits_as<Ints>(excess) & 0x7fffffff);
    const Floats place = excess / (size + grid.softness * weight) * grid.scale + grid.offset;
    const auto bin = bits_as<Vector<std::int64_t>>(
        __builtin_convertvector(least(place, Floats{} + grid.last_bin), Ints));
    return bits_as<Ints>(shuffle<unzip_undone_lane>(bin, bin));
  };
  const auto bin_step = [&](const CategorySum* first) {
    return narrow_to_bytes(bin_vector(first), bin_vector(first + kLanes),
                           bin_vector(first + 2 * kLanes), bin_vector(first + 3 * kLanes));
  };
  std::size_t row = 0;
  for (; row + kVectorBytes <= count; row += kVectorBytes) store(bins + row, bin_step(sums + row));
  if (row == count) return;
  CategorySum rest[kVectorBytes] = {};
  __builtin_memcpy(rest, sums + row, (count - row) * sizeof *sums);
  const Bytes last = bin_step(rest);
  __builtin_memcpy(bins + row, &last, count - row);
}

inline void look_up_bins(const std::uint32_t* __restrict ids, std::size_t count,
                         const std::uint8_t* __restrict by_id, std::uint8_t* __restrict bins) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) bins[i] = by_id[ids[i]];
}

}  // namespace tabbyboost::TABBYBOOST_ISA
