// What the tests of kernels share. CMake runs each test in this folder on every instruction set.
#pragma once

#include <cstddef>

#include "check.h"
#include "simd/kernels.h"
#include "test_data.h"

namespace tabbyboost {

inline constexpr std::size_t kTestedKernels = 33;
static_assert(sizeof(Kernels) ==
                  offsetof(Kernels, exponentiate) + kTestedKernels * sizeof(Kernels::exponentiate),
              "Test the new kernel against a plain loop in this folder, and then count it here.");

/// No items, and sizes on each side of a whole number of vectors of every width.
inline constexpr std::size_t kCounts[] = {0, 1, 2, 7, 8, 9, 16, 31, 33, 63, 64, 65, 129, 256, 517};

/// The same for the kernels that take one block of rows to predict, which is never empty.
inline constexpr std::size_t kBlockCounts[] = {1, 7, 17, 64, 65, 129, kPredictBlock};

inline SlotTest random_slot_test(Random& random, std::size_t slots) {
  const auto threshold = static_cast<std::int8_t>(random.below(256));
  return {static_cast<std::uint32_t>(random.below(slots) * kPredictBlock),
          threshold,
          {threshold, threshold, threshold}};
}

/// Bit d of the result tells whether test d sends a row of the block to the right.
inline std::size_t plain_leaf(const SlotTest* tests, std::size_t depth, const std::int8_t* slots,
                              std::size_t row) {
  std::size_t leaf = 0;
  for (std::size_t d = 0; d < depth; ++d) {
    if (slots[tests[d].offset + row] > tests[d].threshold) leaf += std::size_t{1} << d;
  }
  return leaf;
}

/// One row's slots, with the spare room that the kernels for single rows may read and write.
inline std::vector<std::int8_t> slots_of_row(const std::vector<std::int8_t>& block,
                                             std::size_t row) {
  const std::size_t count = block.size() / kPredictBlock;
  std::vector<std::int8_t> slots(count + kMaxShuffleSlots);
  for (std::size_t slot = 0; slot < count; ++slot) slots[slot] = block[slot * kPredictBlock + row];
  return slots;
}

}  // namespace tabbyboost
