#include "data/sentinels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "data/borders.h"

namespace tabbyboost {
namespace {

/// Each end may have this many sentinels, and may spend one in so many of the borders on them.
constexpr std::size_t kMostSentinels = 8;
constexpr std::size_t kBordersPerSentinel = 4;

/// A heavy tail leaves wide gaps too, but not before a value that repeats. So a value that occurs
/// once must lie this many times as far out to count as a sentinel.
constexpr double kLoneValueFactor = 20;

/// A value is common if more than one in so many rows holds it. Collecting those would be slow.
constexpr std::size_t kRowsPerCommonValue = 512;
/// The values that a watch has collected are cut down to their extremes when there are this many.
constexpr std::size_t kMostCollected = 256;

struct Run {
  double value;
  std::size_t count;
};

/// The runs of equal values at one end, outermost first: the possible sentinels and one more.
template <class Iterator, class Order>
std::vector<Run> outer_runs(Iterator first, const Iterator& last, Order order) {
  std::vector<Run> runs;
  while (first != last && runs.size() <= kMostSentinels) {
    const Iterator end = std::upper_bound(first, last, *first, order);
    runs.push_back({*first + 0.0, static_cast<std::size_t>(end - first)});  // -0 becomes 0.
    first = end;
  }
  return runs;
}

std::vector<Run> lowest_runs(std::span<const double> values) {
  return outer_runs(values.begin(), values.end(), std::less());
}

std::vector<Run> highest_runs(std::span<const double> values) {
  return outer_runs(values.rbegin(), values.rend(), std::greater());
}

/// Whether the gap from `outer` to `inner` is wider than the way on to the second border. Where
/// there is no such border, the column has so few values that each may have a bin, if any are
/// spare.
bool is_sentinel(Run outer, double inner, std::span<const double> borders, bool are_spare) {
  const std::ptrdiff_t next = std::ranges::lower_bound(borders, inner) - borders.begin();
  const std::ptrdiff_t second = outer.value < inner ? next + 1 : next - 2;
  if (second < 0 || second >= std::ssize(borders)) return are_spare;
  const double way = std::abs(borders[static_cast<std::size_t>(second)] - inner);
  return std::abs(outer.value - inner) > way * (outer.count > 1 ? 1 : kLoneValueFactor);
}

/// Places one end of a fence at the last run, or at the second common one if that comes sooner.
void place_end(std::span<const Run> runs, std::size_t rows, double& bound, double& common) {
  for (const Run run : runs) {
    bound = run.value;
    if (run.count * kRowsPerCommonValue <= rows) continue;
    if (!std::isnan(common)) return;
    common = run.value;
  }
}

}  // namespace

std::vector<double> extremes_of(std::span<const double> values) {
  std::vector<Run> runs = lowest_runs(values);
  for (const Run run : highest_runs(values)) runs.push_back(run);
  std::ranges::sort(runs, {}, &Run::value);
  std::vector<double> extremes;
  for (const Run run : runs) {
    if (extremes.empty() || extremes.back() != run.value)
      extremes.insert(extremes.end(), run.count > 1 ? 2 : 1, run.value);
  }
  return extremes;
}

std::vector<double> sentinel_borders(std::span<const double> extremes,
                                     std::span<const double> borders, std::size_t border_count) {
  const bool are_spare = 2 * borders.size() < border_count;
  std::vector<double> added;
  for (const std::vector<Run>& runs : {lowest_runs(extremes), highest_runs(extremes)}) {
    // All that lies beyond a sentinel is one too, as with the codes -9, -8 and -7.
    bool is_beyond = false;
    std::size_t allowed = border_count / kBordersPerSentinel;
    for (std::size_t count = runs.size(); count > 1 && allowed > 0; --count) {
      const Run outer = runs[count - 2];
      const double inner = runs[count - 1].value;
      is_beyond = is_beyond || is_sentinel(outer, inner, borders, are_spare);
      if (!is_beyond) continue;
      --allowed;
      const auto [below, above] = std::minmax(outer.value, inner);
      const double border = border_between(below, above);
      if (std::ranges::lower_bound(borders, below) == std::ranges::lower_bound(borders, above) &&
          std::ranges::find(added, border) == added.end()) {
        added.push_back(border);
      }
    }
  }
  return added;
}

void ExtremeWatch::start(std::span<const double> sample) {
  fence_ = {-HUGE_VAL, HUGE_VAL, NAN, NAN};
  place_end(lowest_runs(sample), sample.size(), fence_.low, fence_.common_low);
  place_end(highest_runs(sample), sample.size(), fence_.high, fence_.common_high);
  found_ = extremes_of(sample);
  // The others will be met again among the rows, and must not count as repeated for that.
  std::erase_if(found_, [&](double value) {
    double copy = 0;
    return kernels().copy_outside(&value, 1, fence_, &copy) > 0;
  });
}

void ExtremeWatch::add(std::span<const double> tile) {
  std::array<double, kTileRows> outside;
  const std::size_t count =
      kernels().copy_outside(tile.data(), tile.size(), fence_, outside.data());
  if (count == 0) return;
  const std::scoped_lock lock(mutex_);
  found_.insert(found_.end(), outside.data(), outside.data() + count);
  if (found_.size() >= kMostCollected) found_ = extremes();
}

std::vector<double> ExtremeWatch::extremes() {
  std::ranges::sort(found_);
  return extremes_of(found_);
}

}  // namespace tabbyboost
