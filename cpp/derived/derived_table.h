// A table with a column for each feature, derived ones too.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "data/feature.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// Adds the derived columns to a table of the inputs, and returns any other table as it is. Scored
/// features are computed at once, and the others when they are read. Columns of text and vectors
/// are left blank, since no tree splits on them. The result views both arguments.
Table with_derived(ThreadPool& pool, const Table& table, std::span<const Feature> features);

/// The columns of a run of features that share a scorer.
std::vector<Column> score_column(ThreadPool& pool, const Column& source, std::size_t rows,
                                 std::span<const Feature> run);

/// Makes the columns of formulas, which view the table. Each category's ids are found only once.
class FormulaColumns {
 public:
  FormulaColumns(ThreadPool& pool, const Table& table, std::span<const Feature> inputs)
      : pool_(pool), table_(table), inputs_(inputs) {}

  Column operator()(const Derivation& how);

 private:
  ThreadPool& pool_;
  const Table& table_;
  std::span<const Feature> inputs_;
  std::map<FeatureIndex, std::shared_ptr<const Column>> ids_;
};

Column float_column(Buffer<float> values);

}  // namespace tabbyboost
