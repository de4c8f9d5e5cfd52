// The trees built so far, in terms of bins, and their conversion to a model of raw values.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "categorical/category_tables.h"
#include "model/model.h"

namespace tabbyboost {

/// A split that names its projection instead of pointing into the cache of statistics, so that it
/// stays valid when the cache drops the entry.
struct NamedSplit {
  Condition condition;
  Projection projection;  ///< With no features for a split on one of the table's columns.
  StatisticId statistic;
};

class Ensemble {
 public:
  explicit Ensemble(const Objective& objective);

  std::size_t size() const { return model_.depths.size(); }

  void add_tree(std::span<const NamedSplit> splits, std::span<const double> leaf_values,
                std::span<const double> leaf_weights);

  /// The model of the first `trees` trees, without its features. `rows` lists the training rows.
  Model finish(ThreadPool& pool, const BinnedTable& table, const IdCombiner& combiner,
               const Recipes& recipes, std::span<const RowIndex> rows, std::size_t trees) &&;

 private:
  void truncate(std::size_t trees);

  Model model_;
  std::vector<NamedSplit> splits_;
};

}  // namespace tabbyboost
