#include "fit/auto/last_dates.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/random.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kLeastBins = 50;  ///< With fewer, the last is a long time as it is.
constexpr double kMostMovedShare = 0.3;
constexpr double kMemory = 0.1;   ///< The share of the bins in which a row's chance falls by e.
constexpr double kHorizon = 0.2;  ///< The share of the bins that the comparison looks ahead.

double recency(const BinnedColumn& column, std::size_t bins_back) {
  return std::exp(-static_cast<double>(bins_back) /
                  (kMemory * static_cast<double>(column.bin_count)));
}

/// Forecasts the mean target of the bins ahead from each bin in turn, in both ways.
bool is_smoothing_better(const BinnedColumn& column, Labels labels) {
  std::vector<double> sums(column.bin_count);
  std::vector<double> weights(column.bin_count);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    sums[column.value(row)] += labels.weight(row) * labels.targets[row];
    weights[column.value(row)] += labels.weight(row);
  }
  labels.workers.add_up(sums);
  labels.workers.add_up(weights);
  const auto mean_of = [&](Range bins, const auto& share) {
    double sum = 0;
    double weight = 0;
    for (std::size_t bin = bins.begin; bin < bins.end; ++bin) {
      sum += share(bin) * sums[bin];
      weight += share(bin) * weights[bin];
    }
    return sum / weight;
  };
  const auto ahead = static_cast<std::size_t>(kHorizon * static_cast<double>(column.bin_count));
  double advantage = 0;
  for (std::size_t last = ahead; last + 1 < column.bin_count; ++last) {
    const Range next{last + 1, std::min(last + 1 + ahead, column.bin_count)};
    const double truth = mean_of(next, [](std::size_t) { return 1.0; });
    const double smooth =
        mean_of({1, last + 1}, [&](std::size_t bin) { return recency(column, last - bin); });
    const double gain =
        std::pow(sums[last] / weights[last] - truth, 2) - std::pow(smooth - truth, 2);
    advantage += std::isnan(gain) ? 0 : gain * static_cast<double>(next.size());
  }
  return advantage > 0;
}

void move_recent_rows(BinnedColumn& column, std::size_t rows, Random random) {
  const auto last = static_cast<std::uint16_t>(column.bin_count - 1);
  std::vector<double> chances(column.bin_count);  // A missing date stays missing.
  for (std::size_t bin = 1; bin < last; ++bin)
    chances[bin] = kMostMovedShare * recency(column, last - bin);
  const std::size_t size = column.bytes_per_value();
  for (std::size_t row = 0; row < rows; ++row) {
    if (random.uniform() < chances[column.value(row)])
      std::memcpy(&column.bins[row * size], &last, size);
  }
}

}  // namespace

std::vector<FeatureIndex> smooth_last_dates(const LabelledTable& training, const Options& options,
                                            BinnedTable& table) {
  std::vector<FeatureIndex> smoothed;
  for (FeatureIndex index = 0; index < table.features.size(); ++index) {
    const Feature& feature = table.features[index];
    BinnedColumn& column = table.columns[index];
    if (feature.reading.content != Content::kDates || feature.is_categorical ||
        column.borders.empty())
      continue;
    const auto is_better = [&] {
      const PresentRows present(training.table->rows, training.labels.weights);
      return is_smoothing_better(
          column, LabelStore(training.labels, present.selection(), table.workers).view());
    };
    if (options.smoothed_dates ? std::ranges::count(*options.smoothed_dates, index) == 0
                               : column.bin_count < kLeastBins || !is_better())
      continue;
    const Random random = Random(options.random_state).fork(Purpose::kLastDates);
    move_recent_rows(column, table.training_rows, random.fork(index).fork(table.workers.rank()));
    smoothed.push_back(index);
  }
  return smoothed;
}

}  // namespace tabbyboost
