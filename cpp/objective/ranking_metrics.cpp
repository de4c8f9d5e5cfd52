// Metrics of the order within each group.
#include <algorithm>
#include <cmath>

#include "objective/groups.h"
#include "objective/metric.h"

namespace tabbyboost {
namespace {

using Order = std::span<const std::uint32_t>;

/// The weighted mean over the groups of `measure(rows, their order, scratch space)`.
template <class Measure>
Metric group_metric(bool is_weighted, Measure measure) {
  const auto evaluate = [=](ThreadPool& pool, Labels labels, Scores scores) {
    struct alignas(kCacheLine) Space {
      std::vector<std::uint32_t> order;
      std::vector<double> numbers;
    };
    std::vector<Space> spaces(pool.size());
    return for_each_group(pool, labels, [&](Range group, std::size_t thread_index) {
      const Labels rows = labels.slice(group);
      rank_rows(rows, scores[0] + group.begin, spaces[thread_index].order);
      const double weight = is_weighted ? mean_weight(rows) : 1;
      return std::pair(
          weight * measure(rows, spaces[thread_index].order, spaces[thread_index].numbers), weight);
    });
  };
  return {.evaluate = evaluate, .higher_is_better = true, .is_costly = true, .needs_groups = true};
}

Metric normalised_gain(Gains gains) {
  return group_metric(true, [=](Labels rows, Order order, std::vector<double>& space) {
    double sum = 0;
    for (std::size_t place = 0; place < order.size(); ++place)
      sum += gains.gain(rows.targets[order[place]]) * gains.discount(place);
    const double ideal = gains.ideal(rows, space);
    return ideal > 0 ? sum / ideal : 1;
  });
}

Metric average_precision(std::size_t top, double border) {
  return group_metric(false, [=](Labels rows, Order order, std::vector<double>&) {
    double sum = 0;
    std::size_t hits = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (rows.targets[order[place]] <= border) continue;
      ++hits;
      if (place < top) sum += static_cast<double>(hits) / static_cast<double>(place + 1);
    }
    return hits > 0 ? sum / static_cast<double>(std::min(hits, top)) : 0;
  });
}

Metric reciprocal_rank(std::size_t top, double border) {
  return group_metric(true, [=](Labels rows, Order order, std::vector<double>&) {
    const auto hit =
        std::ranges::find_if(order, [&](std::uint32_t row) { return rows.targets[row] > border; });
    const auto place = static_cast<std::size_t>(hit - order.begin());
    return place < std::min(top, order.size()) ? 1 / static_cast<double>(place + 1) : 0;
  });
}

}  // namespace

std::optional<Metric> make_ranking_metric(Spec& spec, Task task) {
  const std::string& name = spec.name();
  if (name != "NDCG" && name != "MAP" && name != "MRR") return {};
  if (task.outputs > 1) spec.refuse("needs one score for each row");
  const double given = spec.take_number("top", -1, -2, 1e9);
  if (given != -1 && (given < 1 || given != std::floor(given)))
    spec.refuse("needs top to be a count");
  const std::size_t top = given < 0 ? ~std::size_t{0} : static_cast<std::size_t>(given);
  if (name == "NDCG") {
    spec.take_choice("denominator", {"LogPosition"});
    return normalised_gain({top, spec.take_choice("type", {"Base", "Exp"}) == "Exp"});
  }
  const double border = spec.take_number("border", 0.5, -1e300, HUGE_VAL);
  return name == "MAP" ? average_precision(top, border) : reciprocal_rank(top, border);
}

}  // namespace tabbyboost
