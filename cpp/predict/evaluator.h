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
#include "predict/row_plan.h"
#include "predict/slot_plan.h"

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

  /// Writes the scores of `table`, row by row. Its columns are the model's features, in order.
  void predict(const Table& table, const Query& query, double* result) const;

  /// The same for one row of all the trees. Returns what the row holds, as in row_call.h.
  int predict_row(const Cell* cells, bool raw, double* result) const;

  /// Writes each row's leaf in each of the trees, row by row.
  void find_leaves(const Table& table, Range trees, std::size_t threads,
                   std::uint32_t* result) const;

 private:
  Forest forest(Range trees, std::size_t trees_before) const;
  void tree_leaves(std::size_t tree, const std::int8_t* slots, std::size_t count,
                   LeafIndex* leaves) const;
  template <class Work>
  void for_each_block(const Table& table, Range trees, std::size_t threads, const Work& work) const;

  Model model_;
  SlotPlan plan_;
  std::vector<TreePlace> places_;
  LeafLayout leaves_;
  RowPlan row_plan_;
};

}  // namespace tabbyboost
