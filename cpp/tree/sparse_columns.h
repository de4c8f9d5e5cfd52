// How trees use a table's sparse columns. One pass over the stored values finds the few columns
// that promise most, and only those are spread out for the usual search. Nearly all rows take the
// same side of a sparse split, so a column that gains at some depth also gains at the root.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/binned_table.h"
#include "support/thread_pool.h"
#include "tree/sample.h"

namespace tabbyboost {

class SparseColumns {
 public:
  SparseColumns(ThreadPool& pool, const BinnedTable& table) : pool_(pool), table_(table) {}

  /// The `count` of these sparse features that would gain most at the root. The gains are
  /// multiplied by the `weights`, of which there is one for each of the table's features, or none.
  std::vector<FeatureIndex> most_promising(std::span<const FeatureIndex> features,
                                           std::size_t count, std::span<const double> weights,
                                           const Sample& sample, double l2);

  /// The bins of any column, for all rows. They last until `start_tree`.
  BinView bins_of(FeatureIndex feature);
  void start_tree() { spread_features_.clear(); }

 private:
  void add_gains(std::span<const FeatureIndex> features, const Sample& sample,
                 const Sample::Channel& channel, double l2, std::span<double> gains);

  ThreadPool& pool_;
  const BinnedTable& table_;
  Buffer<PackedSum> by_row_;
  std::vector<FeatureIndex> spread_features_;
  std::vector<Buffer<std::uint8_t>> spread_bins_;
};

}  // namespace tabbyboost
