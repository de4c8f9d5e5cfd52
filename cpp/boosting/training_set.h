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
  /// The `features` come with their names and kinds. Borders follow the `weights`.
  BinnedRows(ThreadPool& pool, const Table& source, std::span<const double> weights,
             std::vector<Feature> named_features, const BinningOptions& binning);

  std::vector<Feature> features;
  BinningOptions options;
  BinnedTable table;  ///< A copy's view of the features is stale until it joins a training set.
};

/// The training rows, then the rows of each eval set. Rows of weight zero are left out.
class TrainingSet {
 public:
  /// Takes the table from `binned`, whose features must outlive the set. In a distributed fit, that
  /// table already holds the evaluation rows too, so `training` and `evaluation` give only labels.
  TrainingSet(ThreadPool& pool, BinnedRows& binned, const LabelledTable& training,
              std::span<const LabelledTable> evaluation);

  BinnedTable table;
  std::vector<Range> evaluation_rows;

  /// The weights of the training rows, and of each eval set, have mean 1.
  Labels labels() const { return labels_.view(); }
  Labels training_labels() const { return labels().slice({0, table.training_rows}); }

  /// A copy of the listed rows, of which the first `training_rows` are for training.
  TrainingSet select(ThreadPool& pool, std::span<const RowIndex> rows,
                     std::size_t training_rows) const;
  /// Puts the training rows in this order, and brings together the groups of each eval set.
  void reorder(ThreadPool& pool, std::vector<RowIndex> rows);
  /// The position that each row had before `reorder`. It is empty if that was never called.
  std::span<const RowIndex> earlier_order() const { return earlier_order_; }

 private:
  TrainingSet() = default;

  LabelStore labels_;
  std::vector<RowIndex> earlier_order_;
};

}  // namespace tabbyboost
