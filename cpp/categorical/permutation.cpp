#include "categorical/permutation.h"

#include <algorithm>
#include <numeric>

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

Permutation first_shuffle(std::size_t rows, std::uint64_t seed) {
  return random_permutation(rows, Random(seed).fork(Purpose::kShuffle));
}

std::vector<Permutation> fold_permutations(std::size_t rows, std::size_t count,
                                           std::uint64_t seed) {
  std::vector<Permutation> orders = {identity_permutation(rows)};
  const Random random = Random(seed).fork(Purpose::kPermutation);
  while (orders.size() < count)
    orders.push_back(block_permutation(rows, random.fork(orders.size())));
  return orders;
}

}  // namespace tabbyboost
