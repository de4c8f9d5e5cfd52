// The caller's tables, made ready for boosting.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/binned_table.h"
#include "objective/label_store.h"

namespace tabbyboost {

/// The training rows of positive weight, binned. Many fits can start from copies of one.
struct BinnedRows {
  BinnedRows() = default;
  /// The `features` come with their names and kinds.
  BinnedRows(Team& team, const Table& source, std::span<const double> weights,
             std::vector<Feature> named_features, const BinningOptions& options);

  std::vector<Feature> features;
  BinnedTable table;  ///< A copy's view of the features is stale until it joins a training set.
};

/// The training rows, then the rows of each evaluation table. Rows of weight zero are left out.
class TrainingSet {
 public:
  /// Takes the table from `binned`, whose features must outlive the set. A peer's share comes
  /// with its evaluation rows binned too, and then the labelled tables need no columns.
  TrainingSet(Team& team, BinnedRows& binned, const LabelledTable& training,
              std::span<const LabelledTable> evaluation);

  BinnedTable table;
  std::vector<Range> evaluation_rows;

  /// The weights of the training rows, and of each evaluation table, have mean 1.
  Labels labels() const { return labels_.view(); }
  Labels training_labels() const { return labels().slice({0, table.training_rows}); }

  /// A copy of the listed rows, of which the first `training_rows` are for training.
  TrainingSet select(Team& team, std::span<const RowIndex> rows, std::size_t training_rows) const;
  /// Puts the training rows in this order, and brings together the groups of the other tables.
  void reorder(Team& team, std::vector<RowIndex> rows);
  void set_training_weights(std::span<const double> weights) { labels_.set_weights(weights); }

 private:
  TrainingSet() = default;

  LabelStore labels_;
};

}  // namespace tabbyboost
