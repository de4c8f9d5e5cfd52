// Takes a block of binned rows through the trees, one row in each byte lane.
//
// Gathers are slow, so the float32 leaves of a shallow tree with one output are looked up a byte at
// a time, by shuffles. Its `planes` hold, for each piece of 16 leaves, four tables of 16 bytes:
// byte 0 of each leaf, byte 1, and so on. The first four tests give a row's place within a piece,
// and the others its piece. A row reads every piece whose bits are all of tests that it fails, and
// the pieces are stored such that the XOR of those reads is its leaf.
//
// Other trees are taken a few at a time, with one load for each row and tree, which brings all the
// outputs at once.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Some of a tree's tests, held in registers.
template <std::size_t kDepth>
struct Tests {
  const std::int8_t* columns[kDepth + 1];
  Bytes thresholds[kDepth + 1];

  Tests(const SlotTest* tests, const std::int8_t* slots) {
    for (std::size_t level = 0; level != kDepth; ++level) {
      columns[level] = slots + tests[level].offset;
      thresholds[level] =
          bits_as<Bytes>(Vector<std::int32_t>{} + load<std::int32_t>(&tests[level].threshold));
    }
  }

  /// All ones in the lanes of the rows that go right.
  Bytes passes(std::size_t level, std::size_t row) const {
    return pinned<Bytes>(load<Bytes>(columns[level] + row) > thresholds[level]);
  }

  /// Bit d of each lane is the outcome of test d, for the first `depth` tests.
  Bytes bits(std::size_t depth, std::size_t row) const {
    Vector<std::uint8_t> index = {};
    for (std::size_t level = depth; level-- > 0;) {
      index = index + index - bits_as<Vector<std::uint8_t>>(passes(level, row));
    }
    return bits_as<Bytes>(index);
  }
};

/// Writes a byte of outcomes for each row, of up to eight tests.
template <std::size_t kDepth = 8>
inline void write_leaf_bits(const SlotTest* first, std::size_t depth, const std::int8_t* slots,
                            std::size_t count, std::uint8_t* bits) {
  if constexpr (kDepth > 0) {
    if (depth < kDepth) return write_leaf_bits<kDepth - 1>(first, depth, slots, count, bits);
  }
  const Tests<kDepth> tests(first, slots);
  for (std::size_t row = 0; row < count; row += kVectorBytes)
    store(bits + row, tests.bits(kDepth, row));
}

/// Writes the leaf of each of `count` rows in one tree, and perhaps more up to the block's end.
inline void find_leaves(const SlotTest* tests, std::size_t depth, const std::int8_t* slots,
                        std::size_t count, LeafIndex* __restrict index) {
  std::uint8_t low[kPredictBlock];
  std::uint8_t high[kPredictBlock];
  write_leaf_bits(tests, depth, slots, count, low);
  if (depth > 8) write_leaf_bits(tests + 8, depth - 8, slots, count, high);
  for (std::size_t first = 0; first < count; first += kVectorBytes) {
    if (depth > 8) {
      for (std::size_t row = first; row < first + kVectorBytes; ++row)
        index[row] = static_cast<LeafIndex>(low[row] | high[row] << 8);
    } else {
      for (std::size_t row = first; row < first + kVectorBytes; ++row) index[row] = low[row];
    }
  }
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
  // The next trees' leaves are fetched meanwhile, as they would be missed in no useful order.
  const auto* ahead = reinterpret_cast<const char*>(rest.leaves);
  // Loads are what limits this loop, so the indices of several rows come in one.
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

/// Zipping works within 16-byte sections, so the shuffles give the sums of each vector of rows with
/// their groups of four transposed. This moves sums into that order, or back.
template <class Number>
inline void reorder_quads(Number* sums, std::size_t count, bool to_zipped) {
  constexpr std::size_t kSections = kVectorBytes / 16;
  for (std::size_t row = 0; kSections > 1 && row < count; row += kVectorBytes) {
    Number before[kVectorBytes];
    __builtin_memcpy(before, sums + row, sizeof before);
    for (std::size_t quad = 0; quad < 4 * kSections; ++quad) {
      const std::size_t natural = quad % kSections * 4 + quad / kSections;
      __builtin_memcpy(sums + row + 4 * (to_zipped ? quad : natural),
                       before + 4 * (to_zipped ? natural : quad), 4 * sizeof(Number));
    }
  }
}

#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
template <std::size_t kDepth = kMaxShuffleDepth>
inline void add_tree_by_shuffles(const Forest& tree, const std::int8_t* slots, std::size_t count,
                                 float* __restrict sums) {
  if constexpr (kDepth > 0) {
    if (*tree.depths < kDepth) return add_tree_by_shuffles<kDepth - 1>(tree, slots, count, sums);
  }
  constexpr std::size_t kPieces = ((std::size_t{1} << kDepth) - 1) / kShuffleLeaves + 1;
  const std::uint8_t* planes = tree.planes;
  constexpr std::size_t kLowDepth = kDepth < 4 ? kDepth : 4;
  const Tests<kDepth> tests(tree.tests, slots);
  // Two vectors of rows share each load of a table.
  constexpr std::size_t kVectors = 2;
  for (std::size_t row = 0; row < count; row += kVectors * kVectorBytes) {
    Bytes places[kVectors][kPieces];
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      const std::size_t first = row + vector * kVectorBytes;
      places[vector][0] = tests.bits(kLowDepth, first);
      // A test that a row passes turns off its lane in the pieces that have that test's bit.
      for (std::size_t level = kLowDepth, half = 1; level != kDepth; ++level, half *= 2) {
        const Bytes passes = tests.passes(level, first);
        for (std::size_t piece = 0; piece < half; ++piece)
          places[vector][half + piece] = places[vector][piece] | passes;
      }
    }
    __asm__ volatile("" : "+r"(planes));  // Or the tables would be copied to the stack.
    Bytes bytes[kVectors][sizeof(float)] = {};
#pragma GCC unroll 8
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
        const std::uint8_t* table = planes + (piece * sizeof(float) + byte) * kShuffleLeaves;
        for (std::size_t vector = 0; vector < kVectors; ++vector)
          bytes[vector][byte] =
              pinned(bytes[vector][byte] ^ look_up_16(table, places[vector][piece]));
      }
    }
    float* target = sums + row;
    const auto add_halves = [&](Bytes low, Bytes high) {
      store(target, load<Floats>(target) + bits_as<Floats>(zip<std::int16_t, 0>(low, high)));
      target += kVectorBytes / sizeof(float);
      store(target, load<Floats>(target) + bits_as<Floats>(zip<std::int16_t, 1>(low, high)));
      target += kVectorBytes / sizeof(float);
    };
    for (const auto& own : bytes) {
      add_halves(zip<std::int8_t, 0>(own[0], own[1]), zip<std::int8_t, 0>(own[2], own[3]));
      add_halves(zip<std::int8_t, 1>(own[0], own[1]), zip<std::int8_t, 1>(own[2], own[3]));
    }
  }
}
#endif

/// Adds and skips one tree or several, within a run.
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
/// Both hold the forest's `width` values for each row, and for those that fill up the last step.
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
    set_order(rest.width == 1 && *rest.depths <= kMaxShuffleDepth);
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
