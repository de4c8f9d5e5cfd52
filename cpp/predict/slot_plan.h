// How a block of rows is binned for a model.
//
// A slot is one signed byte for each row of the block. Every split of every kind becomes "this slot
// is above that threshold", and only the borders and categories that the model uses get slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/border_search.h"
#include "model/model.h"
#include "predict/bin_lookup.h"
#include "simd/kernels.h"
#include "support/buffer.h"

namespace tabbyboost {

/// The position among the slots of the one at this offset in a block.
constexpr std::uint32_t slot_number(std::size_t offset) {
  return static_cast<std::uint32_t>(offset / kPredictBlock);
}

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

struct SlotPlan {
  explicit SlotPlan(const Model& model);
  SlotPlan(const SlotPlan&) = delete;

  std::vector<FeaturePlan> numeric;
  std::vector<FeaturePlan> categorical;
  std::vector<KeyLookup> lookups;
  std::vector<SlotTest> tests;  ///< One for each of the model's splits.
  std::size_t bytes = 0;

 private:
  /// Returns each categorical feature's position among those that are used.
  std::vector<std::uint32_t> plan_features(const Model& model);
  /// The statistics get the last slots, in order.
  void plan_lookups(const Model& model, std::span<const std::uint32_t> plan_of);

  // What the lookups view. Their buckets are one array, which can then have huge pages.
  std::vector<SlotTest> conditions_;
  std::vector<KeyMember> members_;
  std::vector<BinLookup> lookup_storage_;
  Buffer<KeyBucket> buckets_;
};

}  // namespace tabbyboost
