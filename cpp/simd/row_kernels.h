// Takes one row through the trees, one tree in each byte lane. The leaves are added in the order of
// forest_kernels.h, so a row gets the same bits alone as in a batch.
#pragma once

#include "simd/border_kernels.h"
#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Writes the bins of one row's numeric features to their slots, as signed bytes.
inline void bin_row(const RowSlot* numeric, std::size_t count, const double* numbers,
                    std::int8_t* slots) {
  for (const RowSlot* slot = numeric; slot != numeric + count; ++slot) {
    slots[slot->slot] =
        static_cast<std::int8_t>(find_bin(numbers[slot->feature], slot->lookup) ^ 0x80);
  }
}

/// Copies the value of the slot that each test reads to that test's place in `values`.
inline void gather_slots(const RowForest& forest, const std::int8_t* __restrict slots,
                         std::int8_t* __restrict values) {
#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
  if (forest.slots <= kMaxShuffleSlots) {
    // One shuffle reaches a piece of 16 slots. An index reads every piece up to its own, and gets 0
    // from the later ones. Each piece is stored XORed with the one before it, so the XOR of all
    // those reads is the wanted slot.
    const std::size_t pieces = (forest.slots + 15) / 16;
    std::uint8_t differences[kMaxShuffleSlots];
    Vector<std::uint8_t, 16> before = {};
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const auto own = load<decltype(before)>(slots + 16 * piece);
      store(differences + 16 * piece, own ^ before);
      before = own;
    }
    for (std::size_t test = 0; test < forest.tests; test += kVectorBytes) {
      auto index = load<Bytes>(forest.narrow_sources + test);
      Bytes value = {};
      for (std::size_t piece = 0; piece < pieces; ++piece, index -= 16) {
        value ^= look_up_16(differences + 16 * piece, index);
      }
      store(values + test, value);
    }
    return;
  }
#endif
  for (std::size_t test = 0; test < forest.tests; test += 8) {
    std::uint64_t eight = 0;
    for (std::size_t i = 0; i < 8; ++i) {
      eight |= std::uint64_t{static_cast<std::uint8_t>(slots[forest.sources[test + i]])} << 8 * i;
    }
    store(values + test, eight);
  }
}

/// Writes the leaves of one band of trees, counted from the forest's first leaf.
inline void find_band_leaves(const std::int8_t* values, const std::int8_t* thresholds,
                             std::size_t depth, const std::uint32_t* __restrict first_leaves,
                             std::uint32_t* __restrict leaves) {
  using Unsigned = Vector<std::uint8_t>;
  for (std::size_t tree = 0; tree < kRowBand; ++tree) leaves[tree] = first_leaves[tree];
  for (std::size_t low = 0; low < depth; low += 8) {
    std::uint8_t bits[kRowBand];
    for (std::size_t tree = 0; tree < kRowBand; tree += kVectorBytes) {
      Unsigned index = {};
      for (std::size_t split = least(depth, low + 8); split-- > low;) {
        const std::size_t test = split * kRowBand + tree;
        const Bytes right = load<Bytes>(values + test) > load<Bytes>(thresholds + test);
        index = index + index - bits_as<Unsigned>(right);
      }
      store(bits + tree, index);
    }
    for (std::size_t tree = 0; tree < kRowBand; ++tree)
      leaves[tree] += std::uint32_t{bits[tree]} << low;
  }
}

template <class Value>
inline void sum_row_leaves(const RowForest& forest, const std::uint32_t* leaves, double* sums) {
  constexpr std::size_t kLanes = sizeof(Value) / sizeof(float);
  const std::size_t width = kLanes == 1 ? 1 : forest.width;
  for (std::size_t output = 0; output < width; output += kLanes) {
    const auto leaf = [&](std::size_t tree) {
      return load<Value>(forest.leaves + leaves[tree] * width + output);
    };
    const auto finish = [&](Value run) {
      float parts[kLanes];
      store(parts, run);
      for (std::size_t lane = 0; lane < kLanes; ++lane) sums[output + lane] += parts[lane];
    };
    // Each addition within a run depends on the one before, so several runs are interleaved.
    constexpr std::size_t kRuns = 4;
    std::size_t first = 0;
    for (; first + kRuns * kTreesPerRun <= forest.trees; first += kRuns * kTreesPerRun) {
      Value runs[kRuns] = {};
      for (std::size_t tree = first; tree < first + kTreesPerRun; ++tree) {
        for (std::size_t run = 0; run < kRuns; ++run) runs[run] += leaf(tree + run * kTreesPerRun);
      }
      for (const Value& run : runs) finish(run);
    }
    for (; first < forest.trees; first += kTreesPerRun) {
      Value run = {};
      const std::size_t end = least(forest.trees, first + kTreesPerRun);
      for (std::size_t tree = first; tree < end; ++tree) run += leaf(tree);
      finish(run);
    }
  }
}

/// Adds the row's leaves to the forest's `width` sums. `values` is scratch space with an item for
/// each test. `leaves` is scratch space with an item for each tree, rounded up to whole bands.
inline void apply_to_row(const RowForest& forest, const std::int8_t* slots, std::int8_t* values,
                         std::uint32_t* leaves, double* sums) {
  gather_slots(forest, slots, values);
  for (std::size_t tree = 0, test = 0; tree < forest.trees; tree += kRowBand) {
    const std::size_t depth = forest.band_depths[tree / kRowBand];
    find_band_leaves(values + test, forest.thresholds + test, depth, forest.first_leaves + tree,
                     leaves + tree);
    test += depth * kRowBand;
  }
  if (forest.width == 1) return sum_row_leaves<float>(forest, leaves, sums);
  if (forest.width % kColumnLanes == 0) return sum_row_leaves<ColumnFloats>(forest, leaves, sums);
  sum_row_leaves<Vector<float, 16>>(forest, leaves, sums);
}

}  // namespace tabbyboost::TABBYBOOST_ISA
