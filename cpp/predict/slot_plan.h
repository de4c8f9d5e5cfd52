// How a block of rows is binned for a model.
//
// A slot is one signed byte for each row of the block. Every split of every kind becomes "this slot
// is above that threshold", and only the borders and categories that the model uses get slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/model.h"
#include "simd/kernels.h"
#include "support/key_index.h"

namespace tabbyboost {

/// Bins run from 0 to 255, but processors compare signed bytes.
constexpr std::int8_t to_slot_value(std::size_t bin) {
  return static_cast<std::int8_t>(bin ^ 0x80);
}

struct NumericSlot {
  std::uint32_t offset = 0;
  std::vector<double> borders;
  std::uint16_t missing_bin = 0;
};

struct OneHotSlot {
  std::uint32_t offset = 0;
  CategoryId category = 0;
};

/// What is read from one input column.
struct FeaturePlan {
  FeatureIndex feature = 0;
  std::vector<NumericSlot> numeric;
  std::vector<OneHotSlot> one_hot;
};

struct TablePlan {
  struct Member {
    std::size_t plan;  ///< Position in `SlotPlan::categorical`.
    std::uint64_t id_count;
  };
  std::vector<SlotTest> conditions;
  std::vector<Member> members;
  std::uint32_t offset = 0;  ///< Of the first statistic's slot; the others follow.
  std::size_t statistics = 0;

  /// Rows of slot values: one for each possible key if `is_direct`, or else the unseen row and
  /// then one for each position in `index`.
  std::vector<std::int8_t> values;
  bool is_direct = false;
  KeyIndex index;
};

struct SlotPlan {
  explicit SlotPlan(const Model& model);

  std::vector<FeaturePlan> numeric;
  std::vector<FeaturePlan> categorical;
  std::vector<TablePlan> tables;
  std::vector<SlotTest> tests;  ///< One for each of the model's splits.
  std::size_t bytes = 0;
};

}  // namespace tabbyboost
