// Lets a tree try only every second or fourth border of a column, from a random one on. On a small
// table most of the search goes to scanning bins, and over many trees all borders get their turn.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "data/binned_table.h"
#include "support/random.h"

namespace tabbyboost {

/// Runs of a column's bins, merged. The bin of missing values stays apart.
class CoarseBins {
 public:
  CoarseBins() = default;
  /// `step` is a power of two. A column with few borders gets a smaller one.
  CoarseBins(const BinnedColumn& column, std::size_t step, Random& random)
      : fine_count_(column.bin_count) {
    constexpr std::size_t kLeastBorders = 20;
    if (column.is_wide()) return;
    while (2U << shift_ <= step && column.borders.size() >> (shift_ + 1) >= kLeastBorders) ++shift_;
    if (shift_ > 0) offset_ = static_cast<unsigned>(random.below(1U << shift_));
  }

  bool merges() const { return shift_ > 0; }
  std::size_t count() const {
    return merges() ? ((fine_count_ - 2 + offset_) >> shift_) + 2 : fine_count_;
  }

  void merge(const std::uint8_t* __restrict fine, std::size_t rows,
             std::uint8_t* __restrict coarse) const {
    const auto raise = static_cast<std::uint16_t>(offset_ + (1U << shift_) - 1);
    const auto factor =
        static_cast<std::uint16_t>(0x10000U >> shift_);  // It vectorises better than a shift.
    for (std::size_t row = 0; row < rows; ++row) {
      const auto raised = static_cast<std::uint16_t>(fine[row] == 0 ? 0 : fine[row] + raise);
      coarse[row] = static_cast<std::uint8_t>(std::uint32_t{raised} * factor >> 16);
    }
  }

  /// The same split, on the column's own bins.
  BinTest to_fine(BinTest test) const {
    if (merges())
      test.high = static_cast<std::uint16_t>(
          std::min((std::size_t{test.high} << shift_) - offset_, fine_count_ - 1));
    return test;
  }

 private:
  std::size_t fine_count_ = 0;
  unsigned shift_ = 0;
  unsigned offset_ = 0;
};

}  // namespace tabbyboost
