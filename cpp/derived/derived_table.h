// A table with a column for each feature, derived ones too.
#pragma once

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

Column float_column(Buffer<float> values);

}  // namespace tabbyboost
