// Gives a training set the columns of formulas, whose constants it learns from the training rows.
// None of the constants depends on a label.
#pragma once

#include <span>
#include <vector>

#include "boosting/training_set.h"

namespace tabbyboost {

class FormulaTable {
 public:
  /// `binned` holds the features that the set's table views. All must outlive this.
  FormulaTable(ThreadPool& pool, TrainingSet& data, BinnedRows& binned,
               const LabelledTable& training, std::span<const LabelledTable> evaluation)
      : pool_(pool), data_(data), binned_(binned), training_(training), evaluation_(evaluation) {}

  /// Leaves the table with just these formulas, in this order, after its other features. Throws
  /// std::invalid_argument if one does not suit its columns.
  void hold(std::span<const Formula> formulas);

 private:
  std::vector<BinnedColumn> bin(std::span<Feature> features) const;

  ThreadPool& pool_;
  TrainingSet& data_;
  BinnedRows& binned_;
  const LabelledTable& training_;
  std::span<const LabelledTable> evaluation_;
};

}  // namespace tabbyboost
