// The model's loss on a run of the table's rows, tree by tree.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "objective/objective.h"
#include "support/buffer.h"
#include "support/team.h"

namespace tabbyboost {

class LossWatch {
 public:
  /// `labels` cover all the table's rows.
  LossWatch(const Objective& objective, Labels labels, Range rows);

  /// Adds a tree, given the leaves of all the table's rows, and records the metric.
  void add_tree(Team& team, std::span<const LeafIndex> leaves, std::span<const double> leaf_values);

  const std::vector<double>& history() const { return history_; }
  /// The number of trees at which the metric was first at its lowest.
  std::size_t best_size() const { return best_size_; }

 private:
  const Objective* objective_;
  Labels labels_;
  std::size_t first_row_;
  double total_weight_ = 0;
  Buffer<double> scores_;
  std::vector<double> block_losses_;
  std::vector<double> history_;
  std::size_t best_size_ = 0;
};

}  // namespace tabbyboost
