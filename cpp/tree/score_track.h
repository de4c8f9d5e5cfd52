// The running scores of one model that is boosted along with the others on the same splits.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "objective/objective.h"
#include "support/buffer.h"
#include "support/team.h"
#include "tree/leaf_solver.h"

namespace tabbyboost {

/// Its leaf values come from its first `fitted_rows` rows alone, and it scores all of its rows.
class ScoreTrack {
 public:
  /// `leaves` is where the caller puts each row's leaf in the current tree.
  ScoreTrack(const Objective& objective, Labels labels, std::size_t fitted_rows,
             const LeafIndex* leaves, std::size_t max_leaves);

  std::size_t rows() const { return labels_.size(); }
  std::size_t fitted_rows() const { return fitted_rows_; }
  Planes<const double> scores() const { return {scores_.data(), rows()}; }
  const Derivative* derivatives(std::size_t output) const { return &derivatives_[output * rows()]; }
  /// What the last tree added to the scores, by output and then leaf.
  std::span<const double> leaf_values() const { return values_; }

 private:
  friend class TrackSet;
  std::size_t outputs() const { return objective_->outputs(); }
  template <class Work>
  void for_each_block(std::size_t chunk, std::size_t row_count, const Work& work);
  void add_values(Range block, Planes<double> scores) const;
  void differentiate(Range block, Planes<double> scores);
  void start_chunk(std::size_t chunk);
  void start_tree(std::size_t leaf_count, const LeafOptions& options);
  /// Sets the derivatives to what they would be with the present values added.
  void try_chunk(std::size_t chunk, Buffer<double>& space);
  void sum_chunk(std::size_t chunk);
  void solve(std::size_t output, const LeafOptions& options);
  void scale_values(double rate);
  void advance_chunk(std::size_t chunk);

  const Objective* objective_;
  Labels labels_;
  std::size_t fitted_rows_;
  const LeafIndex* leaves_;
  std::size_t chunk_rows_;  ///< Sums run over fixed chunks, so threads do not change them.
  Buffer<double> scores_;
  Buffer<Derivative> derivatives_;

  // The current tree.
  std::size_t leaf_count_ = 0;
  bool is_solving_ = false;
  Buffer<DerivativeSum> chunk_sums_;
  std::vector<double> leaf_rows_;
  std::vector<LeafSolver> solvers_;
  std::vector<double> values_;
};

/// Advances several tracks together, so that small ones share a parallel loop.
class TrackSet {
 public:
  explicit TrackSet(Team& team) : team_(team), spaces_(team.size()) {}

  /// Takes the tracks, and gives them their starting scores.
  void start(std::vector<ScoreTrack> tracks);

  const ScoreTrack& operator[](std::size_t index) const { return tracks_[index]; }

  /// Gives each track its own Newton leaf values for the current leaves, and adds them.
  void add_tree(std::size_t leaf_count, const LeafOptions& options);

 private:
  struct Chunk {
    std::size_t track;
    std::size_t index;
  };

  template <class Work>
  void for_each_chunk(const Work& work);

  Team& team_;
  std::vector<Buffer<double>> spaces_;
  std::vector<ScoreTrack> tracks_;
  std::vector<Chunk> chunks_;
};

}  // namespace tabbyboost
