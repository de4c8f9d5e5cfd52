// Batch prediction: rows are binned a block at a time, and each block goes through all the trees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/column.h"
#include "model/model.h"
#include "predict/slot_plan.h"

namespace tabbyboost {

/// A model made ready to predict. It never changes, so any number of threads may share it.
class Evaluator {
 public:
  explicit Evaluator(Model model);

  const Model& model() const { return model_; }

  /// The values in each row of a result.
  std::size_t width(bool raw) const {
    return raw ? model_.outputs() : prediction_width(model_.link, model_.outputs());
  }

  /// Writes the raw scores or the predictions of `table`, row by row. Its columns are the model's
  /// features, in order. With `threads` 0, the machine decides.
  void predict(const Table& table, bool raw, std::size_t threads, double* result) const;

 private:
  Model model_;
  SlotPlan plan_;
  std::vector<std::uint8_t> planes_;
};

}  // namespace tabbyboost
