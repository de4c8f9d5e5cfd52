// Takes a block of binned rows through the trees, one row in each byte lane.
//
// Gathers are slow, so the float32 leaves of a shallow tree with one output are looked up a byte at
// a time, by shuffles. Its `planes` hold, for each piece of 16 leaves, four tables of 16 bytes: byte
// 0 of each leaf, byte 1, and so on. Each piece is stored XORed with the one before it. A leaf index
// reads from every piece up to its own, and the XOR of those reads is its leaf.
//
// Other trees are taken a few at a time, with one load for each row and tree, which brings all the
// outputs at once.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Bit d of each lane is the outcome of test d, for up to eight tests.
inline Bytes leaf_bits(const SlotTest* tests, std::size_t depth, const std::int8_t* slots) {
  using Unsigned = Vector<std::uint8_t>;
  Unsigned index = {};
  for (std::size_t level = depth; level-- > 0;) {
    const Bytes right = load<Bytes>(slots + tests[level].offset) > tests[level].threshold;
    index = index + index - bits_as<Unsigned>(right);
  }
  return bits_as<Bytes>(index);
}

/// The same for all of a block's rows, with the tests in registers.
template <std::size_t kDepth = 8>
inline void write_leaf_bits(const SlotTest* shared_tests, std::size_t depth,
                            const std::int8_t* slots, std::size_t count, std::uint8_t* bits) {
  if constexpr (kDepth > 0) {
    if (depth < kDepth) return write_leaf_bits<kDepth - 1>(shared_tests, depth, slots, count, bits);
  }
  SlotTest tests[kDepth + 1] = {};
  for (std::size_t level = 0; level != kDepth; ++level) tests[level] = shared_tests[level];
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    store(bits + row, leaf_bits(tests, kDepth, slots + row));
  }
}

/// Writes the leaf of each of `count` rows in one tree, and perhaps more up to the block's end.
inline void find_leaves(const SlotTest* tests, std::size_t depth, const std::int8_t* slots,
                        std::size_t count, LeafIndex* __restrict index) {
  const std::size_t padded = (count + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
  std::uint8_t bits[kPredictBlock];
  write_leaf_bits(tests, depth, slots, count, bits);
  for (std::size_t row = 0; row < padded; ++row) index[row] = bits[row];
  if (depth <= 8) return;
  write_leaf_bits(tests + 8, depth - 8, slots, count, bits);
  for (std::size_t row = 0; row < padded; ++row) index[row] |= static_cast<LeafIndex>(bits[row] << 8);
}

inline void skip_tree(Forest& rest) {
  const std::size_t depth = *rest.depths++;
  const std::size_t leaves = std::size_t{1} << depth;
  rest.tests += depth;
  rest.leaves += leaves * rest.width;
  if (rest.width == 1 && depth <= kMaxShuffleDepth) {
    rest.planes += greatest(leaves, kShuffleLeaves) * sizeof(float);
  }
  --rest.trees;
  ++rest.trees_before;
}

/// Adds the next `kTrees` trees, and skips them. A `Value` holds one output or several.
template <std::size_t kTrees, class Value>
inline void add_trees_by_loads(Forest& rest, const std::int8_t* slots, std::size_t count,
                               float* __restrict sums) {
  constexpr std::size_t kLanes = sizeof(Value) / sizeof(float);
  LeafIndex index[kTrees][kPredictBlock];
  const float* leaves[kTrees];
  for (std::size_t tree = 0; tree < kTrees; ++tree, skip_tree(rest)) {
    find_leaves(rest.tests, *rest.depths, slots, count, index[tree]);
    leaves[tree] = rest.leaves;
  }
  const auto add_rows = [&](const auto width) {
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t output = 0; output < width; output += kLanes) {
        auto sum = load<Value>(sums + row * width + output);
        for (std::size_t tree = 0; tree < kTrees; ++tree) {
          sum += load<Value>(leaves[tree] + index[tree][row] * width + output);
        }
        store(sums + row * width + output, sum);
      }
    }
  };
  if (rest.width == kLanes) return add_rows(Constant<kLanes>{});
  if constexpr (kLanes > 1) add_rows(rest.width);
}

#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
/// Zipping works within 16-byte sections. Dealing the rows out like this first undoes that.
constexpr std::size_t dealt_lane(std::size_t lane) {
  return (lane % 4) * (kVectorBytes / 16) + lane / 4;
}

template <std::size_t kDepth = kMaxShuffleDepth>
inline void add_tree_by_shuffles(const Forest& tree, const std::int8_t* slots, std::size_t count,
                                 float* __restrict sums) {
  if constexpr (kDepth > 0) {
    if (*tree.depths < kDepth) return add_tree_by_shuffles<kDepth - 1>(tree, slots, count, sums);
  }
  constexpr std::size_t kPieces = ((std::size_t{1} << kDepth) - 1) / kShuffleLeaves + 1;
  const std::uint8_t* planes = tree.planes;
  // All the indices come first, which leaves the registers to the tables afterwards.
  std::uint8_t bits[kPredictBlock];
  write_leaf_bits<kDepth>(tree.tests, kDepth, slots, count, bits);
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    const auto quads = load<Vector<std::int32_t>>(bits + row);
    const auto index = bits_as<Bytes>(shuffle<dealt_lane>(quads, quads));
    const std::uint8_t* table = planes;
    Bytes bytes[sizeof(float)] = {};
#pragma GCC unroll 8
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      const Bytes within = index - static_cast<std::int8_t>(piece * kShuffleLeaves);
      for (Bytes& byte : bytes) {
        byte ^= look_up_16(table, within);
        table += kShuffleLeaves;
      }
    }
    float* target = sums + row;
    const auto add_halves = [&](Bytes low, Bytes high) {
      store(target, load<Floats>(target) + bits_as<Floats>(zip<std::int16_t, 0>(low, high)));
      target += kVectorBytes / sizeof(float);
      store(target, load<Floats>(target) + bits_as<Floats>(zip<std::int16_t, 1>(low, high)));
      target += kVectorBytes / sizeof(float);
    };
    add_halves(zip<std::int8_t, 0>(bytes[0], bytes[1]), zip<std::int8_t, 0>(bytes[2], bytes[3]));
    add_halves(zip<std::int8_t, 1>(bytes[0], bytes[1]), zip<std::int8_t, 1>(bytes[2], bytes[3]));
  }
}
#endif

/// Adds and skips one tree or several, within a run.
inline void add_some_trees(Forest& rest, const std::int8_t* slots, std::size_t count, float* sums) {
#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
  if (rest.width == 1 && *rest.depths <= kMaxShuffleDepth) {
    add_tree_by_shuffles(rest, slots, count, sums);
    return skip_tree(rest);
  }
#endif
  constexpr std::size_t kTogether = 8;
  const auto add = [&]<class Value>(Value) {
    if (least(rest.trees, kTreesPerRun - rest.trees_before % kTreesPerRun) >= kTogether) {
      return add_trees_by_loads<kTogether, Value>(rest, slots, count, sums);
    }
    add_trees_by_loads<1, Value>(rest, slots, count, sums);
  };
  if (rest.width == 1) return add(float{});
  if (rest.width % kColumnLanes == 0) return add(ColumnFloats{});
  add(Vector<float, 16>{});
}

/// Adds the trees' leaves for `count` rows to `run_sums`, and moves each finished run to `sums`.
/// Both hold the forest's `width` values for each row of a whole block.
inline void apply_forest(const Forest& forest, const std::int8_t* slots, std::size_t count,
                         float* __restrict run_sums, double* __restrict sums) {
  for (Forest rest = forest; rest.trees > 0;) {
    add_some_trees(rest, slots, count, run_sums);
    if (rest.trees_before % kTreesPerRun != 0) continue;
    for (std::size_t i = 0; i < count * forest.width; ++i) {
      sums[i] += static_cast<double>(run_sums[i]);
      run_sums[i] = 0;
    }
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
