// Gathers are slow, so the float32 leaves of a shallow tree with one output are looked up in
// registers, by shuffles.
#pragma once

#include "simd/kernels.h"
#include "simd/slot_kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Interleaving bytes works only within 16-byte sections of a vector. So the shuffles produce the
/// rows of each vector in "zipped" order, in which runs of four rows (quads) are transposed. This
/// moves sums into that order, or back.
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

/// Adds two vectors of floats, given as their low and high 16 bits, to sums in zipped order.
inline void add_halves(Bytes low, Bytes high, float* sums) {
  float* more = sums + kVectorBytes / sizeof(float);
  store(sums, load<Floats>(sums) + bits_as<Floats>(zip<std::int16_t, 0>(low, high)));
  store(more, load<Floats>(more) + bits_as<Floats>(zip<std::int16_t, 1>(low, high)));
}

#if defined(TABBYBOOST_HAS_WORD_LOOKUP)
inline constexpr std::size_t kMaxShallowDepth = 8;
inline constexpr bool kReadsPlanes = false;

/// Splits the tree's leaves into their low and high 16 bits, and looks up each half by a shuffle.
template <std::size_t kDepth>
inline void add_shallow_tree(const Forest& tree, const std::int8_t* slots, std::size_t count,
                             float* __restrict sums) {
  using Halves = Vector<std::int16_t>;
  constexpr std::size_t kBytes = sizeof(float) << kDepth;
  constexpr std::size_t kVectors = (kBytes - 1) / (2 * kVectorBytes) + 1;
  Halves leaves[2 * kVectors] = {};
  __builtin_memcpy(leaves, tree.leaves, kBytes);
  Halves low[kVectors];
  Halves high[kVectors];
  deinterleave<kVectors>(leaves, low, high);
  const Tests<kDepth> tests(tree.tests, slots);
  for (std::size_t row = 0; row < count; row += kVectorBytes) {
    const auto add = [&](Bytes wide_index, float* target) {
      const auto index = bits_as<Halves>(wide_index);
      add_halves(bits_as<Bytes>(look_up<kVectors>(low, index)),
                 bits_as<Bytes>(look_up<kVectors>(high, index)), target);
    };
    const Bytes index = tests.bits(kDepth, row);
    add(zip<std::int8_t, 0>(index, Bytes{}), sums + row);
    add(zip<std::int8_t, 1>(index, Bytes{}), sums + row + kVectorBytes / 2);
  }
}
#elif defined(TABBYBOOST_HAS_BYTE_LOOKUP)
inline constexpr std::size_t kMaxShallowDepth = kMaxShuffleDepth;
inline constexpr bool kReadsPlanes = true;

/// Looks the leaves up a byte at a time. The tree's `planes` hold, for each piece of 16 leaves,
/// four planes of 16 bytes: byte 0 of each leaf, byte 1, and so on. The first four tests give a
/// row's place within a piece. Each later test has one bit in a piece's number, and a row reads a
/// piece only if it fails every test whose bit is set there. The pieces are stored such that the
/// XOR of all that a row reads is its leaf.
template <std::size_t kDepth>
inline void add_shallow_tree(const Forest& tree, const std::int8_t* slots, std::size_t count,
                             float* __restrict sums) {
  constexpr std::size_t kPieces = ((std::size_t{1} << kDepth) - 1) / kShuffleLeaves + 1;
  const std::uint8_t* planes = tree.planes;
  constexpr std::size_t kLowDepth = kDepth < 4 ? kDepth : 4;
  const Tests<kDepth> tests(tree.tests, slots);
  // Two vectors of rows share each load of a plane.
  constexpr std::size_t kVectors = 2;
  for (std::size_t row = 0; row < count; row += kVectors * kVectorBytes) {
    Bytes places[kVectors][kPieces];
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      const std::size_t first = row + vector * kVectorBytes;
      places[vector][0] = tests.bits(kLowDepth, first);
      // A test that a row passes turns off its lane in the pieces that have that test's bit.
      for (std::size_t split = kLowDepth, half = 1; split != kDepth; ++split, half *= 2) {
        const Bytes passes = tests.passes(split, first);
        for (std::size_t piece = 0; piece < half; ++piece)
          places[vector][half + piece] = places[vector][piece] | passes;
      }
    }
    __asm__ volatile("" : "+r"(planes));  // Stops the compiler copying the planes to the stack.
    Bytes bytes[kVectors][sizeof(float)] = {};
#pragma GCC unroll 8
    for (std::size_t piece = 0; piece < kPieces; ++piece) {
      for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
        const std::uint8_t* plane = planes + (piece * sizeof(float) + byte) * kShuffleLeaves;
        for (std::size_t vector = 0; vector < kVectors; ++vector)
          bytes[vector][byte] =
              pinned(bytes[vector][byte] ^ look_up_16(plane, places[vector][piece]));
      }
    }
    for (std::size_t vector = 0; vector < kVectors; ++vector) {
      const auto& own = bytes[vector];
      float* target = sums + row + vector * kVectorBytes;
      add_halves(zip<std::int8_t, 0>(own[0], own[1]), zip<std::int8_t, 0>(own[2], own[3]), target);
      add_halves(zip<std::int8_t, 1>(own[0], own[1]), zip<std::int8_t, 1>(own[2], own[3]),
                 target + kVectorBytes / 2);
    }
  }
}
#else
inline constexpr bool kReadsPlanes = false;
#endif

#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
/// Adds the forest's next tree to sums that are in zipped order.
template <std::size_t kDepth = kMaxShallowDepth>
inline void add_tree_by_shuffles(const Forest& tree, const std::int8_t* slots, std::size_t count,
                                 float* sums) {
  if constexpr (kDepth > 0) {
    if (*tree.depths < kDepth) return add_tree_by_shuffles<kDepth - 1>(tree, slots, count, sums);
  }
  add_shallow_tree<kDepth>(tree, slots, count, sums);
}
#endif

}  // namespace tabbyboost::TABBYBOOST_ISA
