#include "objective/groups.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tabbyboost {

double for_each_group(ThreadPool& pool, Labels labels,
                      const std::function<std::pair<double, double>(Range, std::size_t)>& work) {
  constexpr std::size_t kChunkRows = 512;
  std::vector<std::pair<double, double>> sums(ceil_div(labels.size(), kChunkRows));
  pool.for_each(sums.size(), [&](std::size_t chunk, std::size_t thread_index) {
    const Range starts = nth_block(chunk, kChunkRows, labels.size());
    std::pair<double, double> own;
    for (std::size_t first = starts.begin; first < starts.end; ++first) {
      if (!labels.starts_group(first)) continue;
      const auto [value, weight] = work({first, labels.group_end(first)}, thread_index);
      own = {own.first + value, own.second + weight};
    }
    sums[chunk] = own;
  });
  double total = 0;
  double total_weight = 0;
  for (const auto& [value, weight] : sums) {
    total += value;
    total_weight += weight;
  }
  return total_weight > 0 ? total / total_weight : 0;
}

double mean_weight(Labels rows) {
  if (rows.weights == nullptr) return 1;
  return std::accumulate(rows.weights, rows.weights + rows.size(), 0.0) /
         static_cast<double>(rows.size());
}

void rank_rows(Labels rows, const double* scores, std::vector<std::uint32_t>& order) {
  order.resize(rows.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    if (scores[a] != scores[b]) return scores[a] > scores[b];
    return rows.targets[a] != rows.targets[b] ? rows.targets[a] < rows.targets[b] : a < b;
  });
}

double Gains::discount(std::size_t place) const {
  const auto compute = [](std::size_t own) { return 1 / std::log2(static_cast<double>(own + 2)); };
  static const auto first_places = [&] {
    std::array<double, 1024> discounts = {};
    for (std::size_t own = 0; own < discounts.size(); ++own) discounts[own] = compute(own);
    return discounts;
  }();
  if (place >= top_) return 0;
  return place < first_places.size() ? first_places[place] : compute(place);
}

double Gains::ideal(Labels rows, std::vector<double>& space) const {
  space.clear();
  std::ranges::copy_if(rows.targets, std::back_inserter(space),
                       [](double target) { return target > 0; });
  std::ranges::sort(space, std::greater{});
  double sum = 0;
  for (std::size_t place = 0; place < space.size(); ++place)
    sum += gain(space[place]) * discount(place);
  return sum;
}

}  // namespace tabbyboost
