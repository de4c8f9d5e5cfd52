// Copies of rows, as joins and oversampling leave them.
//
// A copy carries its twin's label into held-out rows and into ordered statistics, where memorising
// then looks like learning. Rows that merely coincide, as in a table of a few small categories, are
// real observations and must stay apart.
#pragma once

#include <optional>

#include "boosting/training_set.h"

namespace tabbyboost {

/// If the training rows hold copies, the same set with each run of copies as one heavier row.
std::optional<TrainingSet> merge_copies(ThreadPool& pool, const TrainingSet& data);

}  // namespace tabbyboost
