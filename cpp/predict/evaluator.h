// Prediction. A batch is binned a block of rows at a time, and each block goes through all the
// trees. A single row has a way of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/column.h"
#include "model/model.h"
#include "predict/block_binner.h"
#include "predict/row_plan.h"
#include "predict/slot_plan.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// Up to this many rows are quicker one by one than as a block.
inline constexpr std::size_t kFewRows = 4;

struct Query {
  bool raw = false;                 ///< Whether to stop short of the link.
  std::size_t threads = 0;          ///< 0 lets the machine decide.
  std::optional<Range> trees = {};  ///< All by default. The bias belongs to the first tree.
  /// If there are any, the result holds a whole prediction for the trees up to each of these.
  std::span<const std::size_t> stage_ends = {};
  const double* baseline = nullptr;  ///< By row, then output; added to the raw scores.
  GivenStatistics statistics = {};   ///< If given, they replace the category tables.
};

/// A model made ready to predict. It never changes, so any number of threads may share it.
class Evaluator {
 public:
  explicit Evaluator(Model model);
  Evaluator(const Evaluator&) = delete;  // Its parts view each other.

  const Model& model() const { return model_; }

  /// The values in each row of a result.
  std::size_t width(bool raw) const {
    return raw ? model_.outputs() : prediction_width(model_.link, model_.outputs());
  }

  /// Writes the scores of `table`, row by row. Its columns are the model's inputs in order, which
  /// the derived features may already follow.
  void predict(const Table& table, const Query& query, double* result) const;
  /// The same on a thread pool that is at hand.
  void predict(ThreadPool& pool, const Table& table, const Query& query, double* result) const;

  /// The same for one row and all the trees. Returns the `kRowHas...` bits of row_call.h.
  int predict_row(const Cell* cells, bool raw, double* result) const;

  /// Writes the leaf of each of the rows in each of the trees, tree by tree.
  void find_leaves(ThreadPool& pool, const Table& table, Range rows, Range trees,
                   LeafIndex* result) const;

  /// The threads that so much work is worth, where 0 `wanted` lets the machine decide.
  std::size_t useful_threads(std::size_t rows, Range trees, std::size_t wanted) const;

 private:
  Forest forest(Range trees, std::size_t trees_before) const;
  /// Calls `work(block, slots, space)`, with the block counted from the first of the rows.
  template <class Work>
  void for_each_block(ThreadPool& pool, const Table& inputs, Range rows, Range trees,
                      GivenStatistics given, const Work& work) const;

  Model model_;
  bool has_scorers_;
  SlotPlan plan_;
  std::vector<TreePlace> places_;
  LeafLayout leaves_;
  RowPlan row_plan_;
};

}  // namespace tabbyboost
