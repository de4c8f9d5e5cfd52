// Finds the leaves that a block's rows reach, from its slots, with one row in each byte lane.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Adds the outcome of test number `split` to the leaf indices, which must already hold the
/// outcomes of all the later tests.
inline Bytes with_outcome(Bytes index, [[maybe_unused]] std::size_t split, Bytes slots,
                          Bytes thresholds) {
#ifdef __AVX512BW__  // Here a comparison gives a mask, which can select the lanes to add to.
  const auto bits = bits_as<__m512i>(index);
  return bits_as<Bytes>(_mm512_mask_add_epi8(
      bits, _mm512_cmplt_epi8_mask(bits_as<__m512i>(thresholds), bits_as<__m512i>(slots)), bits,
      _mm512_set1_epi8(static_cast<char>(1 << split))));
#else
  using Unsigned = Vector<std::uint8_t>;
  const auto bits = bits_as<Unsigned>(index);
  return bits_as<Bytes>(bits + bits - bits_as<Unsigned>(pinned<Bytes>(slots > thresholds)));
#endif
}

/// Some of a tree's tests, held in registers.
template <std::size_t kDepth>
struct Tests {
  const std::int8_t* columns[kDepth + 1];
  Bytes thresholds[kDepth + 1];

  Tests(const SlotTest* tests, const std::int8_t* slots) {
    for (std::size_t split = 0; split != kDepth; ++split) {
      columns[split] = slots + tests[split].offset;
      thresholds[split] =
          bits_as<Bytes>(Vector<std::int32_t>{} + load<std::int32_t>(&tests[split].threshold));
    }
  }

  /// All ones in the lanes of the rows that go right.
  Bytes passes(std::size_t split, std::size_t row) const {
    return pinned<Bytes>(load<Bytes>(columns[split] + row) > thresholds[split]);
  }

  /// Bit d of each lane is the outcome of test d, for the first `depth` tests.
  Bytes bits(std::size_t depth, std::size_t row) const {
    Bytes index = {};
    for (std::size_t split = depth; split-- > 0;) {
      index = with_outcome(index, split, load<Bytes>(columns[split] + row), thresholds[split]);
    }
    return index;
  }
};

/// Writes one byte for each row, whose bits are the outcomes of up to eight tests.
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

/// Writes the leaf of each of `count` rows in one tree. It rounds `count` up to whole vectors, so
/// `index` must have room for a whole block.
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

}  // namespace tabbyboost::TABBYBOOST_ISA
