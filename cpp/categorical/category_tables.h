// The category tables that a model keeps: statistics over all the training rows, binned at the
// borders that its trees use.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "categorical/projection.h"
#include "categorical/recipes.h"
#include "model/model.h"

namespace tabbyboost {

/// For each statistic that the trees use, the ascending bins above which they split.
using UsedCuts = std::map<StatisticId, std::vector<std::uint16_t>>;

/// `rows` lists the training rows, in any order. Of several workers, only the first gets the keys.
CategoryTable make_category_table(const BinnedTable& table, const IdCombiner& combiner,
                                  const Recipes& recipes, std::span<const RowIndex> rows,
                                  const Projection& projection, const UsedCuts& used);

}  // namespace tabbyboost
