// Finds the bins of numbers, by searching a feature's borders.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Counts the borders below a value. It searches the rounded borders, first for a run and then
/// within it. Rounding keeps the order, so that count is too low only where the value and a border
/// round to the same float. The final loop corrects it with the exact borders.
inline std::size_t search_borders(double value, const BorderLookup& lookup) {
  const auto rounded = static_cast<float>(value);
  std::size_t below = kBorderRun * count_below_in_16(lookup.rounded, rounded);
  below += count_below_in_16(lookup.rounded + kBorderRun + below, rounded);
  while (__builtin_expect(value > lookup.borders[below], 0)) ++below;
  return below;
}

inline std::size_t bisect_borders(double value, const BorderLookup& lookup) {
  const double* found = lookup.borders;
  for (std::size_t span = lookup.count + 1; span > 1; span -= span / 2) {
    found += (value > found[span / 2 - 1]) * (span / 2);
  }
  return static_cast<std::size_t>(found - lookup.borders);
}

/// A value's bin is one more than the number of borders below it; NaN gets `missing_bin`.
inline std::uint16_t find_bin(double value, const BorderLookup& lookup) {
  const std::size_t below =
      lookup.rounded == nullptr ? bisect_borders(value, lookup) : search_borders(value, lookup);
  return __builtin_isnan(value) ? lookup.missing_bin : static_cast<std::uint16_t>(below + 1);
}

/// Corrects counts that were made with the rounded borders. Each is raised past any border that
/// rounds to the same float as the value but is in fact below it.
inline void settle_ties(const double* values, std::size_t count, const double* borders,
                        std::uint16_t* below) {
  for (std::size_t i = 0; i < count; ++i) {
    while (values[i] > borders[below[i]]) ++below[i];
  }
}

#ifdef TABBYBOOST_HAS_WORD_LOOKUP
/// A bisection of the rounded borders, with a value in each lane.
struct LaneSearch {
  Floats values;
  __m512i below = {};
  __mmask16 untied = 0xffff;

  Vector<std::int32_t> place() const { return bits_as<Vector<std::int32_t>>(below); }

  void step(Vector<std::int32_t> probes, __m512i from, int size) {
    const auto borders = bits_as<Floats>(probes);
    untied = _mm512_mask_cmp_ps_mask(untied, values, borders, _CMP_NEQ_UQ);
    below = _mm512_mask_add_epi32(from, _mm512_cmp_ps_mask(borders, values, _CMP_LT_OQ), from,
                                  _mm512_set1_epi32(size));
  }
};

/// Each step of a search depends on the one before, so several searches are interleaved to keep the
/// processor busy.
inline constexpr std::size_t kSearches = 4;
using Searches = LaneSearch[kSearches];

/// Runs of borders, held in registers as a search tree. The last step of a bisection compares with
/// a border at an even position. The steps before it are a bisection of the borders at odd
/// positions, which `coarser` holds.
template <std::size_t kRuns>
struct BorderTree {
  Vector<std::int32_t> even[kRuns / 2];
  BorderTree<kRuns / 2> coarser;

  void lay_out(const Vector<std::int32_t>* runs) {
    Vector<std::int32_t> odd[kRuns / 2];
    deinterleave<kRuns / 2>(runs, even, odd);
    coarser.lay_out(odd);
  }

  [[gnu::always_inline]] void narrow(Searches& searches) const {
    coarser.narrow(searches);
#pragma GCC unroll 4
    for (LaneSearch& search : searches) {
      search.step(look_up<kRuns / 2>(even, search.place()),
                  _mm512_add_epi32(search.below, search.below), 1);
    }
  }
};

template <>
struct BorderTree<1> {
  Vector<std::int32_t> run;

  void lay_out(const Vector<std::int32_t>* runs) { run = runs[0]; }

  [[gnu::always_inline]] void narrow(Searches& searches) const {
#pragma GCC unroll 4
    for (int size = kBorderRun / 2; size > 0; size /= 2) {
#pragma GCC unroll 4
      for (LaneSearch& search : searches)
        search.step(look_up<1>(&run, search.place() + (size - 1)), search.below, size);
    }
  }
};

/// Counts the borders below each of the values, whose number is a multiple of `kVectorBytes`.
template <std::size_t kRuns = kBorderRun>
inline void count_borders_below(const double* __restrict values, std::size_t count,
                                const BorderLookup& lookup, std::uint16_t* __restrict below) {
  const std::size_t run_count = lookup.count / kBorderRun + 1;
  if constexpr (kRuns > 1) {
    if (run_count <= kRuns / 2) return count_borders_below<kRuns / 2>(values, count, lookup, below);
  }
  Vector<std::int32_t> runs[kRuns];
  for (std::size_t run = 0; run < kRuns; ++run) {
    store(runs + run, run < run_count ? load<Floats>(lookup.rounded + (run + 1) * kBorderRun)
                                      : Floats{} + __builtin_inff());
  }
  BorderTree<kRuns> tree;
  tree.lay_out(runs);
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    Searches searches;
    for (std::size_t i = 0; i < kSearches; ++i) {
      Vector<double, 2 * kVectorBytes> own;
      __builtin_memcpy(&own, values + row + i * kLanes, sizeof own);
      searches[i].values = __builtin_convertvector(own, Floats);
    }
    tree.narrow(searches);
    __mmask16 untied = 0xffff;
    for (std::size_t i = 0; i < kSearches; ++i) {
      store(below + row + i * kLanes,
            __builtin_convertvector(searches[i].place(), Vector<std::uint16_t, 2 * kLanes>));
      untied &= searches[i].untied;
    }
    if (untied != 0xffff) settle_ties(values + row, kVectorBytes, lookup.borders, below + row);
  }
}
#else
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

/// Counts the borders below each of the values, whose number is a multiple of `kVectorBytes`.
inline void count_borders_below(const double* __restrict values, std::size_t count,
                                const BorderLookup& lookup, std::uint16_t* __restrict bins) {
  constexpr std::size_t kBatch = kVectorBytes;
  for (std::size_t row = 0; row < count; row += kBatch) {
    const double* batch = values + row;
    std::uint16_t* own = bins + row;
    if (lookup.count <= kVectorBytes / 4) {
      std::int64_t below[kBatch];
      count_pivots_below<kBatch>(batch, lookup.borders, lookup.count, below);
      for (std::size_t i = 0; i < kBatch; ++i) own[i] = static_cast<std::uint16_t>(below[i]);
      continue;
    }
    float rounded[kBatch];
    std::int32_t runs[kBatch];
    for (std::size_t i = 0; i < kBatch; ++i) rounded[i] = static_cast<float>(batch[i]);
    count_pivots_below<kBatch>(rounded, lookup.rounded, lookup.count / kBorderRun, runs);
    int short_counts = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBatch; ++i) {
      std::size_t below = kBorderRun * static_cast<std::uint32_t>(runs[i]);
      below += count_below_in_16(lookup.rounded + kBorderRun + below, rounded[i]);
      own[i] = static_cast<std::uint16_t>(below);
      short_counts += batch[i] > lookup.borders[below];
    }
    if (short_counts > 0) settle_ties(batch, kBatch, lookup.borders, own);
  }
}
#endif

/// As `find_bin`, for many values.
inline void find_bins(const double* __restrict values, std::size_t count,
                      const BorderLookup& shared_lookup, std::uint16_t* __restrict bins) {
  const BorderLookup lookup = shared_lookup;
  const std::size_t batched = lookup.rounded == nullptr ? 0 : count - count % kVectorBytes;
  if (batched > 0) count_borders_below(values, batched, lookup, bins);
  for (std::size_t i = 0; i < batched; ++i) {
    bins[i] =
        __builtin_isnan(values[i]) ? lookup.missing_bin : static_cast<std::uint16_t>(bins[i] + 1);
  }
  for (std::size_t row = batched; row < count; ++row) bins[row] = find_bin(values[row], lookup);
}

/// Copies the values that are outside the fence, and returns their number. Few should be.
inline std::size_t copy_outside(const double* __restrict values, std::size_t count, Fence fence,
                                double* __restrict outside) {
  constexpr std::size_t kLanes = kVectorBytes / sizeof(double);
  constexpr std::size_t kBlock = 64;
  std::size_t found = 0;
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t end = least(first + kBlock, count);
    if (end - first == kBlock) {
      // Without these casts, SSE2 combines the comparisons a lane at a time.
      using Mask = Vector<std::uint32_t>;
      Mask any = {};
      for (std::size_t row = first; row < end; row += kLanes) {
        const auto own = load<Vector<double>>(values + row);
        any |= (bits_as<Mask>(own < fence.low) | bits_as<Mask>(own > fence.high)) &
               bits_as<Mask>(own != fence.common_low) & bits_as<Mask>(own != fence.common_high);
      }
      std::uint32_t in_any_lane = 0;
      for (std::size_t lane = 0; lane < 2 * kLanes; ++lane) in_any_lane |= any[lane];
      if (in_any_lane == 0) continue;
    }
    for (std::size_t row = first; row < end; ++row) {
      const double own = values[row];
      if ((own < fence.low || own > fence.high) && own != fence.common_low &&
          own != fence.common_high)
        outside[found++] = own;
    }
  }
  return found;
}

}  // namespace tabbyboost::TABBYBOOST_ISA
