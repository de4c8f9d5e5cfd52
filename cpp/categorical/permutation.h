// The artificial "time" of ordered statistics and ordered boosting.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "objective/labels.h"
#include "support/random.h"
#include "support/range.h"

namespace tabbyboost {

/// The row at each position.
using Permutation = std::vector<RowIndex>;

Permutation identity_permutation(std::size_t rows);
Permutation random_permutation(std::size_t rows, Random random);

/// Brings each group's rows together. Groups go in the order of their ids, or else at random.
Permutation group_permutation(std::span<const GroupId> groups, std::optional<Random> random);

/// The order that a fit puts its rows in: shuffled by `seed` or, with none, as they were given.
/// Where there are groups, it is they that are shuffled or put in order.
Permutation first_order(Labels rows, std::optional<std::uint64_t> seed);

/// A fit's permutations, over rows that are already in `first_order`. The first keeps that order.
std::vector<Permutation> training_permutations(Labels rows, std::size_t count, std::uint64_t seed);

}  // namespace tabbyboost
