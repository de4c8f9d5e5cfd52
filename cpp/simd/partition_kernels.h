// Splitting a leaf's list of entries in two.
#pragma once

#include "simd/kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
/// For each set of eight 16-bit lanes, the byte shuffle that moves them to the front.
struct alignas(16) FrontShuffles {
  std::uint8_t bytes[256][16];
  std::uint8_t sizes[256];
};

inline constexpr FrontShuffles kFrontShuffles = [] {
  FrontShuffles shuffles = {};
  for (std::size_t set = 0; set < 256; ++set) {
    for (std::size_t byte = 0, size = 0; byte < 16; ++byte) {
      if ((set >> byte / 2 & 1) != 0) shuffles.bytes[set][size++] = static_cast<std::uint8_t>(byte);
      shuffles.sizes[set] = static_cast<std::uint8_t>(size / 2);
    }
  }
  return shuffles;
}();
#endif

/// Each entry is written to the next place on both sides, and only the side that it belongs to
/// advances. So there is no branch to mispredict.
template <class Bin>
inline std::size_t split_by_bins(const Bin* bins, BinTest test, std::uint16_t* entries,
                                 std::size_t count, std::uint16_t* space) {
  const unsigned low = test.low;
  const unsigned span = test.high - low + 1;
  const auto is_inside = [=](std::size_t entry) { return bins[entry * kPackWidth] - low < span; };
  std::size_t inside = 0;
  std::size_t place = 0;
#ifdef TABBYBOOST_HAS_BYTE_LOOKUP
  for (; place + 8 <= count; place += 8) {
    unsigned set = 0;
    for (std::size_t lane = 8; lane-- > 0;) set += set + is_inside(entries[place + lane]);
    const auto eight = load<Vector<std::uint8_t, 16>>(entries + place);
    store(entries + inside, shuffle_16(eight, kFrontShuffles.bytes[set]));
    store(space + place - inside, shuffle_16(eight, kFrontShuffles.bytes[set ^ 255]));
    inside += kFrontShuffles.sizes[set];
  }
#endif
  for (; place < count; ++place) {
    const std::uint16_t entry = entries[place];
    entries[inside] = space[place - inside] = entry;
    inside += is_inside(entry);
  }
  __builtin_memcpy(entries + inside, space, (count - inside) * sizeof *space);
  return inside;
}

/// Moves the entries whose bin is in the test's range to the front, keeping the order on each side,
/// and returns their number. `column` is one lane of a pack of columns, and `space` is scratch
/// space for `count` entries.
inline std::size_t split_entries(BinView column, BinTest test, std::uint16_t* entries,
                                 std::size_t count, std::uint16_t* space) {
  if (column.wide) {
    return split_by_bins(static_cast<const std::uint16_t*>(column.data), test, entries, count,
                         space);
  }
  return split_by_bins(static_cast<const std::uint8_t*>(column.data), test, entries, count, space);
}

}  // namespace tabbyboost::TABBYBOOST_ISA
