// All later dates fall in a date column's last bin, so an odd last week would shape every forecast.
// Smoothing moves a sample of the recent rows into that bin, which then stands for a longer time.
#pragma once

#include <vector>

#include "boosting/options.h"
#include "data/binned_table.h"
#include "objective/label_store.h"

namespace tabbyboost {

/// Smooths the columns that the options list or, if they leave it open, those in which a longer
/// time has foretold the targets better than a single bin. Returns them.
std::vector<FeatureIndex> smooth_last_dates(const LabelledTable& training, const Options& options,
                                            BinnedTable& table);

}  // namespace tabbyboost
