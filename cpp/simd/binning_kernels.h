// Numbers and category statistics to bins.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Searches the rounded borders, first for a run and then within it. Rounding keeps the order, so
/// that falls short only where the value and a border round to the same float.
inline std::size_t search_borders(double value, const BorderTable& table) {
  const auto rounded = static_cast<float>(value);
  std::size_t below = kBorderRun * count_below_in_16(table.rounded, rounded);
  below += count_below_in_16(table.rounded + kBorderRun + below, rounded);
  while (__builtin_expect(value > table.borders[below], 0)) ++below;
  return below;
}

inline std::size_t bisect_borders(double value, const BorderTable& table) {
  const double* found = table.borders;
  for (std::size_t span = table.count + 1; span > 1; span -= span / 2) {
    found += (value > found[span / 2 - 1]) * (span / 2);
  }
  return static_cast<std::size_t>(found - table.borders);
}

/// A value's bin is one more than the number of borders below it; NaN gets `missing_bin`.
inline std::uint16_t find_bin(double value, const BorderTable& table) {
  const std::size_t below =
      table.rounded == nullptr ? bisect_borders(value, table) : search_borders(value, table);
  return __builtin_isnan(value) ? table.missing_bin : static_cast<std::uint16_t>(below + 1);
}

/// Counts the `pivots` below each of `kBatch` values, with a value in each lane.
template <std::size_t kBatch, class Number, class Count>
inline void count_pivots_below(const Number* values, const Number* pivots, std::size_t pivot_count,
                               Count* below) {
  constexpr std::size_t kLanes = kVectorBytes / sizeof(Number);
  Vector<Count> counts[kBatch / kLanes] = {};
  for (std::size_t pivot = 0; pivot < pivot_count; ++pivot) {
    for (std::size_t part = 0; part < kBatch / kLanes; ++part) {
      counts[part] -= load<Vector<Number>>(values + part * kLanes) > pivots[pivot];
    }
  }
  for (std::size_t part = 0; part < kBatch / kLanes; ++part)
    store(below + part * kLanes, counts[part]);
}

/// The same for many values, with each step of the search done for a batch of them.
inline void find_bins(const double* __restrict values, std::size_t count,
                      const BorderTable& shared_table, std::uint16_t* __restrict bins) {
  constexpr std::size_t kBatch = kVectorBytes;
  const BorderTable table = shared_table;
  std::size_t row = 0;
  for (; table.rounded != nullptr && row + kBatch <= count; row += kBatch) {
    const double* batch = values + row;
    std::uint16_t* own = bins + row;
    if (table.count <= kVectorBytes / 4) {
      std::int64_t below[kBatch];
      count_pivots_below<kBatch>(batch, table.borders, table.count, below);
      for (std::size_t i = 0; i < kBatch; ++i) own[i] = static_cast<std::uint16_t>(below[i]);
      continue;
    }
    float rounded[kBatch];
    std::int32_t runs[kBatch];
    for (std::size_t i = 0; i < kBatch; ++i) rounded[i] = static_cast<float>(batch[i]);
    count_pivots_below<kBatch>(rounded, table.rounded, table.count / kBorderRun, runs);
    int short_counts = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBatch; ++i) {
      std::size_t below = kBorderRun * static_cast<std::uint32_t>(runs[i]);
      below += count_below_in_16(table.rounded + kBorderRun + below, rounded[i]);
      own[i] = static_cast<std::uint16_t>(below);
      short_counts += batch[i] > table.borders[below];
    }
    for (std::size_t i = 0; short_counts > 0 && i < kBatch; ++i) {
      while (batch[i] > table.borders[own[i]]) ++own[i];
    }
  }
  for (std::size_t i = 0; i < row; ++i) {
    bins[i] =
        __builtin_isnan(values[i]) ? table.missing_bin : static_cast<std::uint16_t>(bins[i] + 1);
  }
  for (; row < count; ++row) bins[row] = find_bin(values[row], table);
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
