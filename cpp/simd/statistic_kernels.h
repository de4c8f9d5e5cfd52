// Finds the bins of categories' target statistics.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Computes a statistic from each pair of sums, and writes its bin on the grid.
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

/// Writes the bin of each row's category.
inline void look_up_bins(const std::uint32_t* __restrict ids, std::size_t count,
                         const std::uint8_t* __restrict by_id, std::uint8_t* __restrict bins) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) bins[i] = by_id[ids[i]];
}

}  // namespace tabbyboost::TABBYBOOST_ISA
