// One run of boosting on a binned table, a tree at a time.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "boosting/ensemble.h"
#include "boosting/options.h"
#include "boosting/permutation_scores.h"
#include "tree/sampler.h"
#include "tree/tree_grower.h"

namespace tabbyboost {

/// What all the boosters on one table share. The table and the objective must outlive it.
struct BoostingTask {
  /// `labels` cover all the table's rows.
  BoostingTask(const BinnedTable& binned, Labels labels, const Objective& loss)
      : table(binned),
        training_labels(labels.slice({0, binned.training_rows})),
        objective(loss),
        recipes(training_labels, loss),
        combiner(binned) {}

  const BinnedTable& table;
  Labels training_labels;
  const Objective& objective;
  Recipes recipes;
  IdCombiner combiner;
};

class Booster {
 public:
  /// The pool and the task must outlive the booster. The `options` cover all the table's features.
  Booster(ThreadPool& pool, const BoostingTask& task, Options options, const Plan& plan);

  std::size_t size() const { return size_; }

  void add_tree(double learning_rate);
  /// Adds a tree whose splits an earlier run of the same fit chose.
  void repeat_tree(std::span<const NamedSplit> splits, double learning_rate);

  TreeGrower& grower() { return grower_; }
  Planes<const double> training_scores() const { return scores_.scores(); }

  // The last tree.
  const std::vector<NamedSplit>& splits() const { return splits_; }
  std::span<const LeafIndex> leaves() const { return scores_.leaves(); }  ///< By row.
  std::span<const double> leaf_values() const { return scores_.leaf_values(); }
  std::span<const double> leaf_weights() const { return leaf_weights_; }

 private:
  void start_tree();
  std::vector<std::size_t> draw_outputs(Random random) const;
  Random tree_random() const;
  double score_noise() const;
  std::vector<PermutationScores::SplitColumn> split_columns(std::span<const GrownSplit> splits);
  void fit_leaves(std::span<const GrownSplit> splits, double learning_rate);
  std::vector<double> weigh_leaves(std::span<const GrownSplit> splits);

  ThreadPool& pool_;
  const BoostingTask& task_;
  const BinnedTable& table_;
  Options options_;
  Plan plan_;
  double all_rows_;  ///< The training rows of all workers.
  double rate_sum_;  ///< The sum of the learning rates so far.
  std::size_t size_ = 0;
  std::vector<Permutation> permutations_;
  StatisticStore store_;
  SparseColumns sparse_;
  PermutationScores scores_;
  Sampler sampler_;
  TreeGrower grower_;
  std::vector<NamedSplit> splits_;
  std::vector<double> leaf_weights_;
  Buffer<double> chunk_weights_;
};

}  // namespace tabbyboost
