// The quick way through a model for a single row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "predict/leaf_layout.h"
#include "predict/row_call.h"
#include "predict/slot_plan.h"

namespace tabbyboost {

class RowPlan {
 public:
  /// It views its arguments, which must stay where they are.
  RowPlan(const Model& model, const SlotPlan& slots, const LeafLayout& leaves);

  /// Writes the row's raw scores, and returns the `kRow...` bits of row_call.h. Throws as
  /// `read_cell` does.
  int score(const Cell* cells, double* scores) const;

 private:
  struct Space;
  /// A column that the model needs.
  struct Input {
    FeatureIndex index;
    bool is_plain_number;
    double origin;
  };

  void add_band(std::span<const TreePlace> places, Range trees);
  int read_cells(const Cell* cells, Space& space) const;
  int read_other_cell(FeatureIndex index, Cell given, Space& space) const;
  void derive_features(Space& space) const;

  const Model& model_;
  const SlotPlan& slots_;
  std::vector<Input> inputs_;
  std::size_t first_derived_;
  std::vector<RowSlot> numeric_;
  std::vector<std::uint8_t> band_depths_;
  std::vector<std::uint32_t> sources_;
  std::vector<std::uint8_t> narrow_sources_;
  std::vector<std::int8_t> thresholds_;
  std::vector<std::uint32_t> first_leaves_;
  RowForest forest_ = {};
};

}  // namespace tabbyboost
