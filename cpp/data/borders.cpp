#include "data/borders.h"

#include <algorithm>
#include <queue>

#include "support/range.h"

namespace tabbyboost {
namespace {

/// A border with `below <= border < above`, also when they are neighbours or infinite.
double between(double below, double above) {
  const double middle = below / 2 + above / 2;
  return below <= middle && middle < above ? middle : below;
}

/// The best place to cut a run of sorted values, and how much the cut evens out the bins.
struct Cut {
  Range run;
  std::size_t place = 0;
  double worth = 0;

  bool operator<(const Cut& other) const {
    return worth != other.worth ? worth < other.worth : place > other.place;
  }
};

Cut best_cut(std::span<const double> sorted, Range run) {
  const double* values = sorted.data();
  const auto [low, high] =
      std::equal_range(values + run.begin, values + run.end, values[run.begin + run.size() / 2]);
  const auto cut_at = [&](const double* value) {
    const auto place = static_cast<std::size_t>(value - values);
    const auto product = static_cast<double>((place - run.begin) * (run.end - place));
    return Cut{run, place, product / static_cast<double>(run.size())};
  };
  return std::max(cut_at(low), cut_at(high));
}

}  // namespace

std::vector<double> choose_borders(std::span<const double> sample, std::size_t count) {
  std::vector<double> borders;
  if (sample.empty()) return borders;
  std::priority_queue<Cut> cuts;
  cuts.push(best_cut(sample, {0, sample.size()}));
  while (borders.size() < count && cuts.top().worth > 0) {
    const Cut cut = cuts.top();
    cuts.pop();
    borders.push_back(between(sample[cut.place - 1], sample[cut.place]));
    cuts.push(best_cut(sample, {cut.run.begin, cut.place}));
    cuts.push(best_cut(sample, {cut.place, cut.run.end}));
  }
  std::ranges::sort(borders);
  return borders;
}

}  // namespace tabbyboost
