// The artificial "time" of ordered statistics and ordered boosting.
#pragma once

#include <cstddef>
#include <vector>

#include "support/random.h"
#include "support/range.h"

namespace tabbyboost {

/// The row at each position.
using Permutation = std::vector<RowIndex>;

Permutation identity_permutation(std::size_t rows);
Permutation random_permutation(std::size_t rows, Random random);

/// Shuffles short runs of rows. On rows that were shuffled once, this is as good as another full
/// shuffle, and walking it still reads whole cache lines.
Permutation block_permutation(std::size_t rows, Random random);

}  // namespace tabbyboost
