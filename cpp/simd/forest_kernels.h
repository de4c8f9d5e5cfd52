// Takes a block of binned rows through the trees, one row in each byte lane.
//
// Gathers are slow, so a shallow tree's float32 leaves are looked up a byte at a time, by shuffles.
// Its `planes` hold, for each output and each piece of 16 leaves, four tables of 16 bytes: byte 0
// of each leaf, byte 1, and so on. Each piece is stored XORed with the one before it. A leaf index
// reads from every piece up to its own, and the XOR of those reads is its leaf.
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

/// Writes the leaf of each of `count` rows in one tree.
inline void find_leaves(const SlotTest* tests, std::size_t depth, const std::int8_t* slots,
                        std::size_t count, LeafIndex* __restrict index) {
  const std::size_t low_depth = least<std::size_t>(depth, 8);
  std::uint8_t low[kPredictBlock];
  std::uint8_t high[kPredictBlock];
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    store(low + row, leaf_bits(tests, low_depth, slots + row));
    store(high + row, leaf_bits(tests + low_depth, depth - low_depth, slots + row));
  }
  for (std::size_t row = 0; row < count; ++row) {
    index[row] = static_cast<LeafIndex>(low[row] | high[row] << 8);
  }
}

inline void add_tree_by_loads(const SlotTest* tests, std::size_t depth, const float* leaves,
                              std::size_t outputs, const std::int8_t* slots, std::size_t count,
                              float* __restrict sums) {
  LeafIndex index[kPredictBlock];
  find_leaves(tests, depth, slots, count, index);
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t row = 0; row < count; ++row) {
      sums[output * kPredictBlock + row] += leaves[(output << depth) + index[row]];
    }
  }
}

#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
/// Zipping works within 16-byte sections. Dealing the rows out like this first undoes that.
constexpr std::size_t dealt_lane(std::size_t lane) {
  return (lane % 4) * (kVectorBytes / 16) + lane / 4;
}

template <std::size_t kDepth>
inline void add_tree_by_shuffles(const SlotTest* shared_tests, const std::uint8_t* planes,
                                 std::size_t outputs, const std::int8_t* slots, std::size_t count,
                                 float* __restrict sums) {
  constexpr std::size_t kPieces = ((std::size_t{1} << kDepth) - 1) / kShuffleLeaves + 1;
  SlotTest tests[kDepth + 1];  // A copy, which stays in registers.
  for (std::size_t level = 0; level < kDepth; ++level) tests[level] = shared_tests[level];
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    const auto quads = bits_as<Vector<std::int32_t>>(leaf_bits(tests, kDepth, slots + row));
    const auto index = bits_as<Bytes>(shuffle<dealt_lane>(quads, quads));
    const std::uint8_t* table = planes;
    for (std::size_t output = 0; output < outputs; ++output) {
      Bytes bytes[sizeof(float)] = {};
#pragma GCC unroll 8
      for (std::size_t piece = 0; piece < kPieces; ++piece) {
        const Bytes within = index - static_cast<std::int8_t>(piece * kShuffleLeaves);
        for (Bytes& byte : bytes) {
          byte ^= look_up_16(table, within);
          table += kShuffleLeaves;
        }
      }
      float* target = sums + output * kPredictBlock + row;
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
}
#endif

template <std::size_t kDepth = kMaxShuffleDepth>
inline void add_tree(const Forest& tree, const std::int8_t* slots, std::size_t count, float* sums) {
#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
  if (*tree.depths == kDepth) {
    return add_tree_by_shuffles<kDepth>(tree.tests, tree.planes, tree.outputs, slots, count, sums);
  }
  if constexpr (kDepth > 1) return add_tree<kDepth - 1>(tree, slots, count, sums);
#endif
  add_tree_by_loads(tree.tests, *tree.depths, tree.leaves, tree.outputs, slots, count, sums);
}

/// Adds the trees' leaves for `count` rows to `run_sums`, and moves each finished run to `sums`.
/// Both hold `kPredictBlock` values for each output.
inline void apply_forest(const Forest& forest, const std::int8_t* slots, std::size_t count,
                         float* __restrict run_sums, double* __restrict sums) {
  const std::size_t padded = (count + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
  for (Forest rest = forest; rest.trees > 0; --rest.trees) {
    add_tree(rest, slots, count, run_sums);
    const std::size_t depth = *rest.depths++;
    const std::size_t leaves = std::size_t{1} << depth;
    rest.tests += depth;
    rest.leaves += leaves * rest.outputs;
    if (depth <= kMaxShuffleDepth) {
      rest.planes += greatest(leaves, kShuffleLeaves) * sizeof(float) * rest.outputs;
    }
    if (++rest.trees_before % kTreesPerRun != 0) continue;
    for (std::size_t first = 0; first < forest.outputs * kPredictBlock; first += kPredictBlock) {
      for (std::size_t i = first; i < first + padded; ++i) {
        sums[i] += static_cast<double>(run_sums[i]);
        run_sums[i] = 0;
      }
    }
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
