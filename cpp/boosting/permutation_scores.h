// The models that are boosted side by side, one set for each permutation.
//
// Each permutation has a track over all the training rows, and the model's leaf values are the mean
// of those tracks' values. In ordered mode (Prokhorenkova et al., 2018, section 4.2), the
// permutations that choose splits also have supporting models: each is fitted on a prefix of the
// permutation, its body, and gives the gradients of the rows that come next, its tail.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "categorical/permutation.h"
#include "leaves/track_set.h"
#include "objective/label_store.h"
#include "tree/sampler.h"

namespace tabbyboost {

class PermutationScores {
 public:
  /// One split of a tree, as one permutation sees it. Ordered statistics differ between
  /// permutations, so the column may too.
  struct SplitColumn {
    BinView column;
    BinTest test;
  };

  struct Settings {
    bool ordered;
    bool has_statistics;  ///< Without them, all permutations would give the same leaf values.
    std::size_t depth;
  };

  /// `labels` are the training rows'. Permutation 0 also finds the leaves of the rest of the
  /// `rows`.
  PermutationScores(ThreadPool& pool, const Objective& objective, Labels labels, std::size_t rows,
                    std::span<const Permutation> permutations, Settings settings);

  /// The permutation whose gradients choose the splits of a tree.
  std::size_t search_permutation(std::size_t tree) const;
  /// What the split search of a permutation works on.
  SampleSource source(std::size_t permutation, std::span<const std::size_t> outputs) const;

  /// Adds a tree to all tracks. `splits` holds all its splits for permutation 0, then for
  /// permutation 1, and so on.
  void add_tree(std::span<const SplitColumn> splits, const LeafOptions& options);

  /// The model's values for the last tree, by output and then leaf.
  std::span<const double> leaf_values() const { return leaf_values_; }
  std::span<const LeafIndex> leaves() const { return states_.front().leaves; }
  /// The training rows' scores under the first permutation, which chooses no splits unless it is
  /// the only one.
  Planes<const double> scores() const { return tracks_[states_.front().whole].scores(); }
  /// A permutation's supporting model, whose rows are the positions of its permutation.
  const ScoreTrack& support(std::size_t permutation, std::size_t index) const {
    return tracks_[states_[permutation].supports.begin + index];
  }

 private:
  struct State {
    const Permutation* order = nullptr;
    Buffer<LeafIndex> leaves;
    std::size_t whole = 0;  ///< The track over all training rows.
    Range supports;
    // In the order of the permutation, for the supporting models.
    Buffer<LeafIndex> ordered_leaves;
    LabelStore ordered_labels;
  };

  void add_supports(State& state, const Objective& objective, Labels labels, std::size_t max_leaves,
                    std::vector<ScoreTrack>& tracks);
  void find_leaves(std::span<const SplitColumn> splits);

  ThreadPool& pool_;
  std::size_t training_rows_;
  std::vector<State> states_;
  TrackSet tracks_;
  std::vector<double> leaf_values_;
};

}  // namespace tabbyboost
