// Copies of rows, as joins and oversampling leave them.
//
// A copy carries its twin's label into ordered statistics, where memorising then looks like
// learning. So copies are made a group, whose rows never see each other. Every row keeps its own
// label and weight.
#pragma once

#include <vector>

#include "boosting/options.h"
#include "boosting/training_set.h"

namespace tabbyboost {

/// A group for each of the source's rows, if the options ask for that or the rows seem to hold
/// copies, and otherwise nothing. `table` has the rows of positive weight, binned.
std::vector<GroupId> group_copies(ThreadPool& pool, const BinnedTable& table,
                                  const LabelledTable& source, const Options& options);

}  // namespace tabbyboost
