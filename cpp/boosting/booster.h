// One run of boosting on a binned table, a tree at a time.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "boosting/ensemble.h"
#include "boosting/options.h"
#include "boosting/permutation_scores.h"
#include "tree/sampler.h"
#include "tree/tree_grower.h"

namespace tabbyboost {

class Booster {
 public:
  /// `labels` cover all the table's rows. The arguments must outlive the booster.
  Booster(ThreadPool& pool, const BinnedTable& table, Labels labels, const Objective& objective,
          const Options& options, const Plan& plan);

  std::size_t size() const { return ensemble_.size(); }

  void add_tree(double learning_rate);
  /// Adds a tree whose splits an earlier run of the same fit chose.
  void repeat_tree(std::span<const NamedSplit> splits, double learning_rate);

  std::vector<NamedSplit> last_splits() const { return ensemble_.last_splits(); }
  TreeGrower& grower() { return workspace_->grower; }
  Planes<const double> training_scores() const { return workspace_->scores.scores(); }

  /// Each row's leaf in the last tree, and the values that the model gives the leaves.
  std::span<const LeafIndex> leaves() const { return workspace_->scores.leaves(); }
  std::span<const double> leaf_values() const { return workspace_->scores.leaf_values(); }

  /// The model of the first `trees` trees, without its features.
  Model finish(std::size_t trees) &&;

 private:
  /// What is needed only while trees are built. It is released before the category tables are made.
  struct TreeWorkspace {
    TreeWorkspace(const Booster& booster, const Plan& plan);

    void start_tree() {
      store.start_tree();
      sparse.start_tree();
    }

    StatisticStore store;
    SparseColumns sparse;
    PermutationScores scores;
    Sampler sampler;
    TreeGrower grower;
  };

  std::vector<std::size_t> draw_outputs(Random random) const;
  Random tree_random() const;
  double score_noise() const;
  std::vector<PermutationScores::SplitColumn> split_columns(std::span<const GrownSplit> splits);
  void fit_leaves(std::span<const GrownSplit> splits, double learning_rate);
  std::vector<double> weigh_leaves(std::span<const GrownSplit> splits);

  ThreadPool& pool_;
  const BinnedTable& table_;
  Labels training_labels_;
  const Objective& objective_;
  const Options& options_;
  std::size_t leaf_steps_;
  std::size_t border_step_;
  double all_rows_;  ///< The training rows of all workers.
  double rate_sum_;  ///< The sum of the learning rates so far.
  std::vector<Permutation> permutations_;
  Recipes recipes_;
  IdCombiner combiner_;
  std::unique_ptr<TreeWorkspace> workspace_;
  Ensemble ensemble_;
  Buffer<double> chunk_weights_;
};

}  // namespace tabbyboost
