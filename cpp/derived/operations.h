// The derived features that need no labels: which a table gets, and their values.
#pragma once

#include <span>
#include <vector>

#include "data/feature.h"

namespace tabbyboost {

/// Appends the features that the readings of these inputs call for.
void add_derived_features(std::vector<Feature>& features, bool has_date_parts);

/// The value of a feature that has no scorer, from the cells of its first and last input, as
/// `read_cell` gave them. `inputs` are the table's.
double derive(std::span<const Feature> inputs, const Feature& derived, Cell first, Cell last);

/// Whether the operation's value rises with its input.
inline bool keeps_order(Operation operation) {
  return operation == Operation::kNumber || operation == Operation::kRank;
}

}  // namespace tabbyboost
