// A model keeps no more of its training table than its trees need.
#pragma once

#include "model/model.h"

namespace tabbyboost {

/// Drops the derived features that no split uses, and all that was learned of the unused inputs.
void drop_unused(Model& model);

}  // namespace tabbyboost
