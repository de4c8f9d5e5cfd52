// A track is the running scores and derivatives of one model. Several are boosted side by side:
// they share their trees' splits, and each has leaf values of its own.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "leaves/leaf_solver.h"
#include "objective/objective.h"
#include "support/buffer.h"

namespace tabbyboost {

/// Its leaf values come from its first `fitted_rows` rows alone, and it scores all of its rows.
/// `TrackSet` calls the steps of its work, most of which take one chunk of rows.
class ScoreTrack {
 public:
  /// `leaves` is where the caller puts each row's leaf in the current tree.
  ScoreTrack(const Objective& objective, Labels labels, std::size_t fitted_rows,
             const LeafIndex* leaves, std::size_t max_leaves);

  Labels labels() const { return labels_; }
  std::size_t rows() const { return labels_.size(); }
  std::size_t fitted_rows() const { return fitted_rows_; }
  Scores scores() const { return {scores_.data(), rows()}; }
  const Derivative* derivatives(std::size_t output) const { return &derivatives_[output * rows()]; }
  /// What the last tree added to the scores, by output and then leaf.
  std::span<const double> leaf_values() const { return values_; }

 private:
  friend class TrackSet;
  std::size_t outputs() const { return objective_->outputs(); }
  std::size_t fitted_chunks() const { return ceil_div(fitted_rows_, chunk_rows_); }
  template <class Work>
  void for_each_block(std::size_t chunk, std::size_t row_count, const Work& work);
  void add_values(Range block, Planes<double> scores) const;
  void differentiate(Range block, Planes<double> scores);

  void start_chunk(std::size_t chunk);
  void start_tree(std::size_t leaf_count, const LeafOptions& options);
  /// Sets the derivatives to what they would be with the present values added.
  void try_chunk(std::size_t chunk, Buffer<double>& space);
  /// For a loss that is not row-wise, this follows the last `try_chunk` or `advance_chunk`.
  void differentiate_all(ThreadPool& pool, bool is_trial, Random random);
  void sum_chunk(std::size_t chunk);
  void add_up_chunks(std::size_t output);

  // For a loss with exact leaf values, these four replace `sum_chunk` and `add_up_chunks`. They
  // sort the residuals by leaf, and find the best shift for each leaf.
  void count_chunk(std::size_t chunk);
  void place_residuals();
  void list_residuals(std::size_t chunk);
  void find_shifts(std::size_t output, Range leaves);
  void count_doubted_rows();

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
  std::vector<RowIndex> wild_rows_;  ///< The fitted rows whose targets are wild.

  // The current tree.
  std::size_t leaf_count_ = 0;
  bool is_solving_ = false;
  Buffer<DerivativeSum> chunk_sums_;
  Buffer<double> tried_scores_;
  Buffer<RowIndex> places_;  ///< By chunk and leaf, where its residuals go.
  Buffer<Residual> residuals_;
  std::vector<Tails> doubted_rows_;  ///< By output and leaf.
  std::vector<double> leaf_rows_;
  std::vector<LeafSolver> solvers_;
  std::vector<double> values_;
};

}  // namespace tabbyboost
