// Boosters whose weighted mean is one model.
//
// Each member is boosted as if it were alone. Their trees are interleaved so that all members end
// together, which makes the first trees of the model a blend of the first trees of each. The model
// holds each category table once, whichever members use it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "boosting/booster.h"
#include "boosting/training_set.h"

namespace tabbyboost {

/// Whether so many boosters go faster with a thread each than taking turns with the whole pool.
bool run_best_apart(std::size_t boosters, const ThreadPool& pool, const BinnedTable& table,
                    const Objective& objective);

class Blend {
 public:
  /// What a member needs in order to be boosted again to the same point, and go on from there.
  struct Record {
    std::vector<std::vector<NamedSplit>> trees;
    TreeGrower::Memory grower;
  };

  /// The first three arguments must outlive the blend. The plans' weights must add up to 1, and the
  /// table must hold their formulas.
  Blend(ThreadPool& pool, const TrainingSet& data, const Objective& objective,
        const Options& options, std::span<const Plan> plans);
  ~Blend();

  /// Has the members repeat the trees of their `records`, and add new ones to them. The records
  /// must outlive the blend.
  void keep_records(std::span<Record> records) { records_ = records; }

  std::size_t size() const { return ensemble_.size(); }
  bool has_one_member() const { return members_.size() == 1; }
  /// The sum of the learning rates of the first `trees` trees, each times its member's weight.
  double rate_sum(std::size_t trees) const { return trees == 0 ? 0 : rate_sums_[trees - 1]; }

  void add_tree();
  /// For a blend of one, whose rate may change from tree to tree.
  void add_tree(double learning_rate);

  // The last tree: each row's leaf, and the values that the model gives the leaves.
  std::span<const LeafIndex> leaves() const;
  std::span<const double> leaf_values() const { return leaf_values_; }
  Booster& first_booster() const;

  /// The model of the first `trees` trees, without its features.
  Model finish(std::size_t trees) &&;

 private:
  struct Member;

  void boost_round();
  void boost(std::size_t index);

  ThreadPool& pool_;
  BoostingTask task_;
  bool runs_apart_;
  std::vector<std::unique_ptr<Member>> members_;
  std::span<Record> records_;
  std::size_t rounds_ = 0;  ///< The most trees of any member. In a round, each adds at most one.
  std::size_t round_ = 0;
  std::vector<std::size_t> waiting_;  ///< The members whose trees are not in the model yet.
  std::size_t last_member_ = 0;
  std::vector<double> leaf_values_;
  std::vector<double> rate_sums_;
  Ensemble ensemble_;
};

}  // namespace tabbyboost
