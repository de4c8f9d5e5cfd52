// Chooses the splits of one tree, among the table's columns and the statistics of projections.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "categorical/combination_proposer.h"
#include "categorical/statistic_store.h"
#include "tree/coarse_bins.h"
#include "tree/feature_screen.h"
#include "tree/interactions.h"
#include "tree/settings.h"
#include "tree/sparse_columns.h"
#include "tree/split_finder.h"

namespace tabbyboost {

/// A column that trees can split: one of the table's, or else a statistic of `entry`.
struct ColumnSource {
  FeatureIndex feature = 0;  ///< Of a combination, the one that was added last.
  StatisticStore::Entry* entry = nullptr;
  StatisticId statistic;
};

struct GrownSplit {
  ColumnSource source;
  BinTest test = {};
};

/// What is drawn anew for each tree.
struct TreeSetup {
  const Sample* sample = nullptr;
  std::size_t permutation = 0;
  std::span<const std::size_t> targets;  ///< Those whose statistics are candidates.
  double noise = 0;
  Random random{0};
  std::size_t border_step = 1;
};

class TreeGrower {
 public:
  /// What it has learned about the features, and all that carries over from tree to tree.
  struct Memory {
    CombinationProposer::Memory proposer;
    FeatureScreen::Memory screen;
  };

  TreeGrower(ThreadPool& pool, const BinnedTable& table, const Recipes& recipes,
             StatisticStore& store, SparseColumns& sparse, const GrowerSettings& settings);

  /// The tree ends early if no split separates any rows. The result lasts until the next call.
  std::span<const GrownSplit> grow(const TreeSetup& setup);

  Memory memory() const { return {proposer_.memory(), screen_.memory()}; }
  /// Restores what a snapshot holds, before any tree is grown.
  void recall(const Memory& memory) {
    proposer_.recall(memory.proposer);
    screen_.recall(memory.screen);
  }

  /// By feature, how much the splits on it have added to the squared scores of all trees so far.
  const std::vector<double>& gains() const { return gains_; }

  /// The feature's monotone constraint: 1 for rising, -1 for falling and 0 for none.
  std::int8_t direction_of(FeatureIndex feature) const {
    return settings_.monotone_constraints.empty() ? std::int8_t{0}
                                                  : settings_.monotone_constraints[feature];
  }
  /// Notes that a tree splits on the projection, which then pays no further penalty for its size.
  void mark_used(const Projection& projection) { used_.insert(projection); }

 private:
  double weight_of(FeatureIndex feature) const {
    return settings_.feature_weights.empty() ? 1 : settings_.feature_weights[feature];
  }
  bool may_use(FeatureIndex feature) const {
    return !is_restricted_ || interactions_.allows(feature);
  }
  bool may_use(const ColumnSource& source) const;
  bool is_drawn(FeatureIndex feature) const { return has_depth(drawn_[feature], splits_.size()); }
  std::vector<FeatureIndex> choose_features(const Sample& sample);
  void add_table_columns(std::vector<FeatureIndex> features, std::size_t border_step,
                         Random random);
  void draw_features(Random random);
  std::span<const Candidate> score_depth(const TreeSetup& setup, double noise);
  void add_statistics(const TreeSetup& setup, std::span<const std::size_t> targets);
  void add_single_statistics(const TreeSetup& setup);
  void add_combinations(const TreeSetup& setup, std::size_t depth);
  double penalty(const StatisticStore::Entry& entry) const;
  std::optional<std::size_t> choose(std::span<const Candidate> candidates, double& best_gain) const;
  void rate_features(std::span<const Candidate> candidates, double best_gain);
  void rate_combinations(std::span<const Candidate> candidates, double best_gain);
  void credit(const ColumnSource& source, double gain);
  void record(ColumnSource source, BinTest test);

  const BinnedTable& table_;
  const Recipes& recipes_;
  StatisticStore& store_;
  SparseColumns& sparse_;
  GrowerSettings settings_;
  SplitFinder finder_;
  CombinationProposer proposer_;
  FeatureScreen screen_;
  bool is_restricted_;
  Interactions interactions_;
  // The features that are not constant. Among the dense ones, alike ones are together.
  std::vector<FeatureIndex> dense_features_;
  std::vector<FeatureIndex> sparse_features_;
  std::vector<FeatureIndex> statistic_features_;  ///< These are among the dense ones too.
  std::set<Projection> used_;                     ///< By any tree so far.
  std::vector<double> gains_;

  // The current tree.
  std::size_t drawn_count_ = 0;  ///< How many of its features each depth sees.
  bool hides_features_ = false;
  std::vector<DepthSet> drawn_;        ///< By feature, the depths that see it.
  std::vector<FeatureIndex> waiting_;  ///< The features whose statistics are not yet candidates.
  std::vector<ColumnSource> sources_;
  std::vector<double> penalties_;
  std::vector<double> weights_;
  std::vector<CoarseBins> coarse_;  ///< By source.
  std::vector<Buffer<std::uint8_t>> coarse_columns_;
  std::vector<DepthSet> lives_;       ///< By source, the depths at which it is worth scoring.
  std::vector<ColumnSource> newest_;  ///< The projections that were added last.
  std::size_t most_distinct_ = 1;
  std::vector<GrownSplit> splits_;
  Projection conditions_;
};

}  // namespace tabbyboost
