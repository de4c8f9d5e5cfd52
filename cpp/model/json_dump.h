// The parts of the JSON dump that hold numbers alone. docs/serving.md describes it.
#pragma once

#include <string>

#include "model/model.h"

namespace tabbyboost {

/// The members "tables" and "trees" of an object, without its braces.
std::string dump_tables_and_trees(const Model& model);

}  // namespace tabbyboost
