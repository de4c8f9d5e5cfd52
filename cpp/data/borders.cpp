#include "data/borders.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

#include "data/sentinels.h"
#include "support/range.h"

namespace tabbyboost {
namespace {

/// No value weighs less than this share of all, or it would be lost in their running sum.
constexpr double kLeastWeight = 0x1p-44;

/// The running sums of a sample's weights.
class RunningWeight {
 public:
  explicit RunningWeight(std::span<const double> weights) {
    if (weights.empty()) return;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double least = std::max(kLeastWeight * total, std::numeric_limits<double>::min());
    sums_.resize(weights.size() + 1);
    for (std::size_t i = 0; i < weights.size(); ++i)
      sums_[i + 1] = sums_[i] + std::max(weights[i], least);
  }

  double of(Range run) const {
    return sums_.empty() ? static_cast<double>(run.size()) : sums_[run.end] - sums_[run.begin];
  }
  /// The place of the run's median.
  std::size_t middle(Range run) const {
    if (sums_.empty()) return run.begin + run.size() / 2;
    const double* sums = sums_.data();
    const double half = sums[run.begin] + of(run) / 2;
    return static_cast<std::size_t>(std::upper_bound(sums + run.begin, sums + run.end, half) -
                                    sums) -
           1;
  }

 private:
  std::vector<double> sums_;
};

/// The best place to cut a run of sorted values, and how much the cut evens out the bins.
struct Cut {
  Range run;
  std::size_t place = 0;
  double worth = 0;

  bool operator<(const Cut& other) const {
    return worth != other.worth ? worth < other.worth : place > other.place;
  }
};

Cut best_cut(std::span<const double> sorted, const RunningWeight& weight, Range run) {
  const double* values = sorted.data();
  const auto [low, high] =
      std::equal_range(values + run.begin, values + run.end, values[weight.middle(run)]);
  const auto cut_at = [&](const double* value) {
    const auto place = static_cast<std::size_t>(value - values);
    return Cut{run, place,
               weight.of({run.begin, place}) * weight.of({place, run.end}) / weight.of(run)};
  };
  return std::max(cut_at(low), cut_at(high));
}

/// The borders that even out the bins, the most useful first.
std::vector<double> rank_borders(const ValueSample& sample, std::size_t count) {
  const std::span values = sample.values;
  std::vector<double> borders;
  if (values.empty()) return borders;
  const RunningWeight weight(sample.weights);
  std::priority_queue<Cut> cuts;
  cuts.push(best_cut(values, weight, {0, values.size()}));
  while (borders.size() < count && cuts.top().worth > 0) {
    const Cut cut = cuts.top();
    cuts.pop();
    borders.push_back(border_between(values[cut.place - 1], values[cut.place]));
    cuts.push(best_cut(values, weight, {cut.run.begin, cut.place}));
    cuts.push(best_cut(values, weight, {cut.place, cut.run.end}));
  }
  return borders;
}

}  // namespace

double border_between(double below, double above) {
  const double middle = below / 2 + above / 2;
  // Where rounding to float32 changes over, a value and its float32 are on the same side.
  const auto narrow = static_cast<float>(middle);
  const double changeover = narrow / 2.0 + std::nextafter(narrow, HUGE_VALF) / 2.0;
  if (below < changeover && changeover < above && std::isnormal(narrow)) return changeover;
  return below <= middle && middle < above ? middle : below;
}

std::vector<double> choose_borders(const ValueSample& sample, std::size_t count) {
  // The least useful borders make room for those of the sentinels.
  for (std::vector<double> ranked = rank_borders(sample, count);; ranked.pop_back()) {
    std::vector<double> borders = ranked;
    std::ranges::sort(borders);
    const std::vector<double> added = sentinel_borders(sample.extremes, borders, count);
    if (borders.size() + added.size() > count) continue;
    for (const double border : added)
      borders.insert(std::ranges::lower_bound(borders, border), border);
    return borders;
  }
}

double median_of(const ValueSample& sample) {
  return sample.values[RunningWeight(sample.weights).middle({0, sample.values.size()})];
}

}  // namespace tabbyboost
