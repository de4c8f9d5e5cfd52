#include "categorical/permutation.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tabbyboost {

Permutation identity_permutation(std::size_t rows) {
  Permutation order(rows);
  std::iota(order.begin(), order.end(), RowIndex{0});
  return order;
}

Permutation random_permutation(std::size_t rows, Random random) {
  Permutation order = identity_permutation(rows);
  random.shuffle(std::span(order));
  return order;
}

/// Shuffles short runs of rows. On rows that were shuffled once, this is as good as another full
/// shuffle, and walking it still reads whole cache lines.
static Permutation block_permutation(std::size_t rows, Random random) {
  constexpr std::size_t kLeastBlocks = 512;
  const std::size_t block_size = std::max<std::size_t>(rows / kLeastBlocks, 1);
  Permutation order;
  order.reserve(rows);
  for (const RowIndex block : random_permutation(ceil_div(rows, block_size), random)) {
    const Range run = nth_block(block, block_size, rows);
    for (std::size_t row = run.begin; row < run.end; ++row)
      order.push_back(static_cast<RowIndex>(row));
  }
  return order;
}

Permutation group_permutation(std::span<const GroupId> groups, std::optional<Random> random) {
  std::vector<RowIndex> places(std::ranges::max(groups) + std::size_t{1});
  std::vector<GroupId> met;
  for (const GroupId group : groups) {
    if (places[group]++ == 0) met.push_back(group);
  }
  if (random) random->shuffle(std::span(met));
  if (!random) std::ranges::sort(met);
  RowIndex next = 0;
  for (const GroupId group : met) {
    const RowIndex size = std::exchange(places[group], next);
    next += size;
  }
  Permutation order(groups.size());
  for (RowIndex row = 0; row < groups.size(); ++row) order[places[groups[row]]++] = row;
  return order;
}

Permutation first_order(Labels rows, std::optional<std::uint64_t> seed) {
  std::optional<Random> random;
  if (seed) random = Random(*seed).fork(Purpose::kShuffle);
  if (rows.groups != nullptr) return group_permutation({rows.groups, rows.size()}, random);
  return random ? random_permutation(rows.size(), *random) : identity_permutation(rows.size());
}

std::vector<Permutation> training_permutations(Labels rows, std::size_t count, std::uint64_t seed) {
  std::vector<Permutation> orders = {identity_permutation(rows.size())};
  while (orders.size() < count) {
    const Random random = Random(seed).fork(Purpose::kPermutation).fork(orders.size());
    orders.push_back(rows.groups == nullptr
                         ? block_permutation(rows.size(), random)
                         : group_permutation({rows.groups, rows.size()}, random));
  }
  return orders;
}

}  // namespace tabbyboost
