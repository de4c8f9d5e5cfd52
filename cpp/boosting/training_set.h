// The caller's tables, made ready for boosting.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "boosting/options.h"
#include "data/binned_table.h"
#include "objective/objective.h"
#include "support/random.h"

namespace tabbyboost {

/// Targets are finite, and class indices in a classification. Weights are finite, none is negative,
/// and not all are zero.
struct LabelledTable {
  const Table* table = nullptr;
  std::span<const double> targets;
  std::span<const double> weights;  ///< Empty if all are 1.
};

/// The training rows of positive weight, then the rows of each evaluation table.
class TrainingSet {
 public:
  TrainingSet(Team& team, const LabelledTable& training, std::span<const LabelledTable> evaluation,
              std::span<Feature> features, const Options& options);

  BinnedTable table;
  std::vector<Range> evaluation_rows;

  /// The weights of the training rows, and of each evaluation table, have mean 1.
  Labels labels() const { return {targets_, weights_.empty() ? nullptr : weights_.data()}; }
  Labels training_labels() const { return labels().slice({0, table.training_rows}); }

  /// A copy of the listed rows, of which the first `training_rows` are for training.
  TrainingSet select(Team& team, std::span<const RowIndex> rows, std::size_t training_rows) const;
  void shuffle_training_rows(Team& team, Random random);
  /// Gives `rows` these weights, scaled to mean 1.
  void set_weights(Range rows, std::span<const double> weights);

 private:
  TrainingSet() = default;
  void append_labels(const LabelledTable& source, RowSelection rows);

  Buffer<double> targets_;
  Buffer<float> weights_;
};

}  // namespace tabbyboost
