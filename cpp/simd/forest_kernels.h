// Takes a block of binned rows through the trees, one row in each byte lane.
//
// Shallow trees with one output have kernels of their own. Other trees are taken a few at a time,
// and one load fetches all the outputs of a row's leaf.
#pragma once

#include "simd/kernels.h"
#include "simd/shallow_tree_kernels.h"
#include "simd/slot_kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

inline void skip_tree(Forest& rest) {
  const std::size_t depth = *rest.depths++;
  const std::size_t leaves = std::size_t{1} << depth;
  rest.tests += depth;
  rest.leaves += leaves * rest.width;
  if (kReadsPlanes && rest.width == 1 && depth <= kMaxShuffleDepth) {
    rest.planes += greatest(leaves, kShuffleLeaves) * sizeof(float);
  }
  --rest.trees;
  ++rest.trees_before;
}

/// Adds the next `kTrees` trees to the sums, and advances `rest` past them. A `Value` holds one
/// output or several.
template <std::size_t kTrees, class Value, class Index>
inline void add_trees_by_loads(Forest& rest, const std::int8_t* slots, std::size_t count,
                               float* __restrict sums) {
  constexpr std::size_t kLanes = sizeof(Value) / sizeof(float);
  Index index[kTrees][kPredictBlock];
  const float* leaves[kTrees];
  for (std::size_t tree = 0; tree < kTrees; ++tree, skip_tree(rest)) {
    if constexpr (sizeof(Index) == 1) {
      write_leaf_bits(rest.tests, *rest.depths, slots, count, index[tree]);
    } else {
      find_leaves(rest.tests, *rest.depths, slots, count, index[tree]);
    }
    leaves[tree] = rest.leaves;
  }
  // The next trees' leaves are prefetched during this loop. They will be read in random order,
  // which the processor's own prefetcher cannot predict.
  const auto* ahead = reinterpret_cast<const char*>(rest.leaves);
  // The number of loads limits this loop's speed, so one load fetches several rows' leaf indices.
  constexpr std::size_t kRows = sizeof(std::uint64_t) / sizeof(Index);
  const auto bytes = static_cast<std::size_t>(rest.leaves - leaves[0]) * sizeof(float);
  const std::size_t lines = least<std::size_t>(bytes * kRows / (64 * kPredictBlock) + 1, kRows);
  const auto add_rows = [&](const auto width) {
    for (std::size_t first = 0; first < count; first += kRows) {
      for (std::size_t line = 0; line < lines; ++line, ahead += 64) __builtin_prefetch(ahead);
      for (std::size_t output = 0; output < width; output += kLanes) {
        float* own = sums + first * width + output;
        Value sum[kRows];
        for (std::size_t row = 0; row < kRows; ++row) sum[row] = load<Value>(own + row * width);
        for (std::size_t tree = 0; tree < kTrees; ++tree) {
          const float* values = leaves[tree] + output;
          auto indices = load<std::uint64_t>(index[tree] + first);
          for (std::size_t row = 0; row < kRows; ++row, indices >>= 8 * sizeof(Index)) {
            sum[row] = pinned(sum[row] + load<Value>(values + static_cast<Index>(indices) * width));
          }
        }
        for (std::size_t row = 0; row < kRows; ++row) store(own + row * width, sum[row]);
      }
    }
  };
  if (rest.width == kLanes) return add_rows(Constant<kLanes>{});
  if constexpr (kLanes > 1) add_rows(rest.width);
}

/// Adds one tree or several to the sums, and advances `rest` past them. It never crosses the end of
/// a run of `kTreesPerRun` trees.
inline void add_some_trees(Forest& rest, const std::int8_t* slots, std::size_t count, float* sums) {
  constexpr std::size_t kTogether = 4;
  const auto add = [&]<class Value>(Value) {
    if (least(rest.trees, kTreesPerRun - rest.trees_before % kTreesPerRun) < kTogether) {
      return add_trees_by_loads<1, Value, LeafIndex>(rest, slots, count, sums);
    }
    bool are_shallow = true;
    for (std::size_t tree = 0; tree < kTogether; ++tree) are_shallow &= rest.depths[tree] <= 8;
    if (are_shallow)
      return add_trees_by_loads<kTogether, Value, std::uint8_t>(rest, slots, count, sums);
    add_trees_by_loads<kTogether, Value, LeafIndex>(rest, slots, count, sums);
  };
  if (rest.width == 1) return add(float{});
  if (rest.width % kColumnLanes == 0) return add(ColumnFloats{});
  add(Vector<float, 16>{});
}

/// Adds the trees' leaves for `count` rows to `run_sums`, and moves each finished run to `sums`.
/// Both hold the forest's `width` values for each row, and must be padded to a multiple of
/// `kShuffledRows` or `kLoadedRows` rows.
inline void apply_forest(const Forest& forest, const std::int8_t* slots, std::size_t count,
                         float* __restrict run_sums, double* __restrict sums) {
  bool are_zipped = false;
  const auto set_order = [&](bool zipped) {
    if (zipped == are_zipped) return;
    are_zipped = zipped;
    reorder_quads(run_sums, count, zipped);
    reorder_quads(sums, count, zipped);
  };
  const std::size_t cells = forest.width > 1
                                ? count * forest.width
                                : (count + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
  for (Forest rest = forest; rest.trees > 0;) {
#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
    set_order(rest.width == 1 && *rest.depths <= kMaxShallowDepth);
    if (are_zipped) {
      add_tree_by_shuffles(rest, slots, count, run_sums);
      skip_tree(rest);
    }
#endif
    if (!are_zipped) add_some_trees(rest, slots, count, run_sums);
    if (rest.trees_before % kTreesPerRun != 0) continue;
    for (std::size_t i = 0; i < cells; ++i) {
      sums[i] += static_cast<double>(run_sums[i]);
      run_sums[i] = 0;
    }
  }
  set_order(false);
}

}  // namespace tabbyboost::TABBYBOOST_ISA
