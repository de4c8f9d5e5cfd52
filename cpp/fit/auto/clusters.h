// Clusters of similar rows, by k-means on a random projection of their bins and categories.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/binned_table.h"
#include "support/random.h"

namespace tabbyboost {

/// The cluster of each training row, below `count`. All workers get the same clusters.
std::vector<std::uint32_t> find_clusters(ThreadPool& pool, const BinnedTable& table,
                                         std::size_t count, Random random);

}  // namespace tabbyboost
