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

/// The order that a fit puts its rows in.
Permutation first_shuffle(std::size_t rows, std::uint64_t seed);

/// The orders of a fit's folds, over rows that have had the first shuffle. The first keeps that.
std::vector<Permutation> fold_permutations(std::size_t rows, std::size_t count, std::uint64_t seed);

}  // namespace tabbyboost
