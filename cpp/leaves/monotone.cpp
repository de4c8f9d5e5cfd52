#include "leaves/monotone.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace tabbyboost {

void make_monotone(std::span<const std::int8_t> directions, std::span<const DerivativeSum> sums,
                   std::span<double> values) {
  if (std::ranges::count(directions, 0) == std::ssize(directions)) return;
  std::vector<std::size_t> pool(values.size());
  std::iota(pool.begin(), pool.end(), std::size_t{0});
  const auto pool_of = [&](std::size_t leaf) {
    while (pool[leaf] != leaf) leaf = pool[leaf] = pool[pool[leaf]];
    return leaf;
  };
  // An empty leaf gets a tiny weight, so that when it is pooled it takes the value of the other
  // leaves.
  std::vector<double> weights(values.size());
  std::ranges::transform(sums, weights.begin(),
                         [](DerivativeSum sum) { return sum.hessian + 1e-9; });

  struct Breach {
    double size;
    std::size_t low;
    std::size_t high;
  };
  std::vector<Breach> breaches;
  do {
    breaches.clear();
    for (std::size_t depth = 0; depth < directions.size(); ++depth) {
      const std::size_t bit = std::size_t{1} << depth;
      for (std::size_t leaf = bit; directions[depth] != 0 && leaf < values.size();
           leaf = (leaf + 1) | bit) {
        const std::size_t high = directions[depth] > 0 ? leaf : leaf ^ bit;
        const double size = values[pool_of(high ^ bit)] - values[pool_of(high)];
        if (size > 0) breaches.push_back({size, high ^ bit, high});
      }
    }
    // The worst go first, since mending them often mends the others.
    std::ranges::stable_sort(breaches, std::greater{}, &Breach::size);
    for (const Breach& breach : breaches) {
      const std::size_t low = pool_of(breach.low);
      const std::size_t high = pool_of(breach.high);
      if (values[low] <= values[high]) continue;
      weights[low] += weights[high];
      values[low] += (values[high] - values[low]) * (weights[high] / weights[low]);
      pool[high] = low;
    }
  } while (!breaches.empty());
  for (std::size_t leaf = 0; leaf < values.size(); ++leaf) values[leaf] = values[pool_of(leaf)];
}

}  // namespace tabbyboost
