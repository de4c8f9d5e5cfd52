// A least-significant-digit radix sort, several times as fast as std::sort on long arrays.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace tabbyboost {

/// A key that sorts as the number does. Two's complement keeps the low zero bits of whole numbers
/// and float32s, which the sort skips.
inline std::uint64_t number_key(double number) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  return (bits & kSign) != 0 ? 0 - bits : bits | kSign;
}

/// Sorts by the 64-bit `key(item)`, skipping the bits in which all keys agree.
template <class T, class Key>
void radix_sort(std::vector<T>& items, const Key& key) {
  constexpr int kDigitBits = 11;
  constexpr std::uint64_t kDigitMask = (1U << kDigitBits) - 1;
  if (items.size() < 512) {
    std::sort(items.begin(), items.end(), [&](const T& a, const T& b) { return key(a) < key(b); });
    return;
  }
  std::uint64_t varying = 0;
  for (const T& item : items) varying |= key(item) ^ key(items.front());
  std::vector<T> sorted(items.size());
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~(kDigitMask << shift);
    std::array<std::uint32_t, kDigitMask + 1> places{};
    for (const T& item : items) ++places[(key(item) >> shift) & kDigitMask];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
    for (const T& item : items) sorted[places[(key(item) >> shift) & kDigitMask]++] = item;
    items.swap(sorted);
  }
}

}  // namespace tabbyboost
