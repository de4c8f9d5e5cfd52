// One thread's space for filling the slots of a block of rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/categories.h"
#include "predict/slot_plan.h"
#include "support/buffer.h"

namespace tabbyboost {

/// For each statistic of each category table in turn, every row's slot value, or null if no tree
/// needs it.
using GivenStatistics = std::span<const std::int8_t* const>;

class BlockBinner {
 public:
  /// If any statistics are `given`, they take the place of the model's category tables.
  BlockBinner(const Model& model, const SlotPlan& plan, const Table& table, GivenStatistics given);

  /// The slots of up to `kPredictBlock` rows. Past the last row, they hold anything.
  const std::int8_t* bin(Range rows);

 private:
  void bin_numbers(const FeaturePlan& feature, Range rows);
  void read_categories(std::size_t index, Range rows);
  void copy_given(Range rows);

  const Model& model_;
  const SlotPlan& plan_;
  const Table& table_;
  GivenStatistics given_;
  Buffer<std::int8_t> slots_;
  Buffer<CategoryId> ids_;
  std::vector<CategoryReader> readers_;
};

}  // namespace tabbyboost
