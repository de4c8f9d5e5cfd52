// How a block of rows is binned for a model.
//
// A slot is one signed byte for each row of the block. Every split of every kind becomes "this slot
// is above that threshold", and only the borders and categories that the model uses get slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/border_search.h"
#include "model/model.h"
#include "predict/bin_lookup.h"
#include "simd/kernels.h"

namespace tabbyboost {

/// The position among the slots of the one at this offset in a block.
constexpr std::uint32_t slot_number(std::size_t offset) { return static_cast<std::uint32_t>(offset / kPredictBlock); }

struct NumericSlot {
  std::uint32_t offset = 0;
  BorderSearch search;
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
    FeatureIndex feature;
    std::uint32_t plan;  ///< Position in `SlotPlan::categorical`.
    std::uint64_t id_count;
  };
  std::vector<SlotTest> conditions;
  std::vector<Member> members;
  std::uint32_t offset = 0;  ///< Of the first statistic's slot; the others follow.
  BinLookup bins;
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
