#include "fit/auto/pilot.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "boosting/booster.h"
#include "boosting/held_out_scores.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kParts = 5;     ///< Each fit holds out one part of the rows.
constexpr double kStretch = 1.1;      ///< All the rows support a longer fit than the pilot's.
constexpr double kShareOfTime = 0.5;  ///< Of a time limit.
constexpr double kMaxTrees = 4000;
constexpr double kMaxTreesAtGivenRate = 20000;
constexpr std::size_t kLeastPilotRows = 30;
constexpr std::size_t kMostRowsForTwoFits = 50000;
constexpr std::size_t kMostRowsForFourFits = 15000;
constexpr double kTreesPerRootRateSum = 200;
// The pilot's learning rate is a multiple of the final fit's, within bounds.
constexpr double kPilotRateFactor = 4;
constexpr double kLowestPilotRate = 0.06;
constexpr double kHighestPilotRate = 0.5;
// A gain counts if it is above these shares of the present loss and of the first.
constexpr double kLeastGainOfLoss = 5e-4;
constexpr double kLeastGainOfFirstLoss = 1e-4;
// The pilot has stalled after this many steps with no gain, plus one in so many of those before.
constexpr std::size_t kPatience = 40;
constexpr std::size_t kStepsPerExtraPatience = 5;
constexpr std::size_t kStepsPerSmoothingReach = 8;
// Where less than this share of the first loss remains, the final fit gets fewer trees.
constexpr double kNoisyLossShare = 0.03;
constexpr double kLeastTreeShare = 0.25;
constexpr double kFinalTreeCost = 1.5;  ///< In the time of one of the pilot's trees.

/// The trees that the final fit spends on a rate sum: more for a larger one, and at a higher rate.
double trees_for(double rate_sum) { return kTreesPerRootRateSum * std::sqrt(rate_sum); }

double pilot_rate(double rate_sum) {
  return std::clamp(rate_sum / trees_for(rate_sum) * kPilotRateFactor, kLowestPilotRate,
                    kHighestPilotRate);
}

/// Small tables repeat the fit with other parts held out, since one part alone is too noisy.
std::size_t count_fits(std::size_t rows, bool has_time) {
  return has_time || rows > kMostRowsForTwoFits ? 1 : rows > kMostRowsForFourFits ? 2 : 4;
}

/// The part of each row. Dealing them out in order of target gives all parts the same mix.
std::vector<std::uint8_t> deal_parts(Labels labels, const Options& options) {
  const std::size_t rows = labels.size();
  std::vector<std::uint8_t> parts(rows);
  if (options.has_time) {
    std::size_t latest = rows - rows / kParts;
    while (!labels.starts_group(latest)) --latest;
    std::fill_n(parts.begin(), std::max(latest, labels.group_end(0)), 1);  // The latest are part 0.
    return parts;
  }
  if (labels.groups != nullptr) {  // They are in random order already.
    for (std::size_t row = 1; row < rows; ++row) {
      parts[row] = static_cast<std::uint8_t>((parts[row - 1] + labels.starts_group(row)) % kParts);
    }
    return parts;
  }
  Random random = Random(options.random_state).fork(Purpose::kHoldout);
  Permutation order = random_permutation(rows, random);
  std::ranges::stable_sort(order, {}, [&](RowIndex row) { return labels.targets[row]; });
  const std::size_t first = random.below(kParts);
  for (std::size_t rank = 0; rank < rows; ++rank) {
    parts[order[rank]] = static_cast<std::uint8_t>((first + rank) % kParts);
  }
  return parts;
}

TrainingSet hold_out(ThreadPool& pool, const TrainingSet& data, std::span<const std::uint8_t> parts,
                     std::size_t part) {
  Permutation rows = identity_permutation(parts.size());
  const auto held_out =
      std::ranges::stable_partition(rows, [&](RowIndex row) { return parts[row] != part; });
  return data.select(pool, rows, rows.size() - held_out.size());
}

/// One quick fit. Where there are enough of them to keep all threads busy, each runs on one.
struct Trial {
  Trial(ThreadPool& shared_pool, bool runs_alone, TrainingSet rows, const Objective& objective,
        const Options& options, const Plan& plan)
      : pool(runs_alone ? own_pool : shared_pool),
        data(std::move(rows)),
        booster(pool, data.table, data.labels(), objective, options, plan),
        held_out(objective, data.labels(), {data.table.training_rows, data.table.rows}) {}

  void step(double rate, const Objective& objective, const Metric& metric) {
    booster.add_tree(rate);
    held_out.add_last_tree(pool, booster);
    const double value = held_out.evaluate(pool, metric);
    if (std::isnan(value))
      throw std::invalid_argument("the loss on held-out rows is not a number; give iterations");
    loss = metric.higher_is_better
               ? 1 - value
               : objective.shortfall(
                     value, data.labels().slice({data.table.training_rows, data.table.rows}));
  }

  ThreadPool own_pool;
  ThreadPool& pool;
  TrainingSet data;
  Booster booster;
  HeldOutScores held_out;
  double loss = 0;
};

/// The held-out loss by rate sum.
class Curve {
 public:
  void add(double rate, double loss) {
    rate_sums_.push_back(rate_sum() + rate);
    losses_.push_back(loss);
    // A gain counts if it is neither lost in the present loss nor trifling beside the first.
    if (loss < last_gain_loss_ - std::max(kLeastGainOfLoss * std::abs(loss),
                                          kLeastGainOfFirstLoss * std::abs(losses_.front()))) {
      last_gain_loss_ = loss;
      last_gain_step_ = losses_.size();
    }
  }

  std::size_t steps() const { return losses_.size(); }
  double rate_sum() const { return rate_sums_.empty() ? 0 : rate_sums_.back(); }
  bool has_stalled() const {
    return steps() >= last_gain_step_ + last_gain_step_ / kStepsPerExtraPatience + kPatience;
  }
  double remaining_share() const {
    return std::abs(std::ranges::min(losses_) / (losses_.front() + 1e-300));
  }

  /// Where the loss, averaged over neighbouring steps, is lowest.
  std::size_t best_step() const {
    std::size_t best = 0;
    double lowest = losses_.front();
    for (std::size_t step = 1; step < steps(); ++step) {
      const std::size_t reach = std::min(step / kStepsPerSmoothingReach, steps() - 1 - step);
      double sum = 0;
      for (std::size_t near = step - reach; near <= step + reach; ++near) sum += losses_[near];
      if (const double mean = sum / static_cast<double>(2 * reach + 1); mean < lowest) {
        lowest = mean;
        best = step;
      }
    }
    return best;
  }
  double best_rate_sum() const { return rate_sums_[best_step()]; }

 private:
  std::vector<double> rate_sums_;
  std::vector<double> losses_;
  double last_gain_loss_ = HUGE_VAL;
  std::size_t last_gain_step_ = 0;
};

}  // namespace

bool suits_a_pilot(Labels rows) {
  std::size_t groups = 0;
  for (std::size_t row = 0; row < rows.size() && groups < kParts; row = rows.group_end(row))
    ++groups;
  return !rows.workers.any(rows.size() < kLeastPilotRows || groups < kParts);
}

std::optional<Model> choose_tree_count(ThreadPool& pool, const TrainingSet& data,
                                       const Objective& objective, const Metric& metric,
                                       const Options& options, const Stopwatch& clock, Plan& plan,
                                       const std::function<void(double)>& after_step) {
  const std::vector<std::uint8_t> parts = deal_parts(data.training_labels(), options);
  const Workers workers = data.table.workers;
  const std::size_t fits = count_fits(workers.total(parts.size()), options.has_time);
  const bool run_alone = fits >= pool.size() && pool.size() > 1 &&
                         !objective.needs_calling_thread && workers.size() == 1;
  Plan trial_plan = plan;
  if (options.used_ram_limit) trial_plan.used_ram_limit /= fits;
  std::vector<std::unique_ptr<Trial>> trials;
  trials.reserve(fits);
  for (std::size_t part = 0; part < fits; ++part) {
    trials.push_back(std::make_unique<Trial>(pool, run_alone, hold_out(pool, data, parts, part),
                                             objective, options, trial_plan));
  }

  const auto is_at_limit = [&](double rate_sum) {
    return options.learning_rate ? rate_sum / *options.learning_rate >= kMaxTreesAtGivenRate
                                 : trees_for(rate_sum) >= kMaxTrees;
  };
  const double time_limit = options.time_limit.value_or(HUGE_VAL);
  const auto seconds = [&] { return options.time_limit ? workers.greatest(clock.seconds()) : 0; };
  const double began = seconds();
  Curve curve;
  try {
    do {
      const double rate =
          std::max(pilot_rate(curve.rate_sum() + 1), options.learning_rate.value_or(0));
      if (run_alone) {
        pool.for_each(fits, [&](std::size_t fit, std::size_t) {
          trials[fit]->step(rate, objective, metric);
        });
      } else {
        for (const auto& trial : trials) trial->step(rate, objective, metric);
      }
      double loss = 0;
      for (const auto& trial : trials) loss += trial->loss / static_cast<double>(fits);
      curve.add(rate, loss);
      after_step(loss);
    } while (!curve.has_stalled() && !is_at_limit(curve.rate_sum() * kStretch) &&
             seconds() < kShareOfTime * time_limit);
  } catch (const Interrupted&) {
    if (curve.steps() == 0) throw;
    plan.iterations = curve.best_step() + 1;
    plan.learning_rate = curve.best_rate_sum() / static_cast<double>(plan.iterations);
    return std::move(trials.front()->booster).finish(plan.iterations);
  }

  const double rate_sum = curve.best_rate_sum() * kStretch;
  // Short steps average out noise. A table with next to none can do with the pilot's long ones.
  const double noise =
      std::clamp(std::sqrt(curve.remaining_share() / kNoisyLossShare), kLeastTreeShare, 1.0);
  // A tree on all the rows takes up to half as long again as one of the pilot's.
  const double now = seconds();
  const double tree_seconds =
      kFinalTreeCost * (now - began) / static_cast<double>(curve.steps() * fits);
  const double affordable =
      std::max((time_limit - now) / tree_seconds, static_cast<double>(curve.best_step() + 1));
  const double trees = options.learning_rate
                           ? std::min(rate_sum / *options.learning_rate, kMaxTreesAtGivenRate)
                           : std::min(std::min(trees_for(rate_sum), kMaxTrees) * noise, affordable);
  plan.iterations = static_cast<std::size_t>(std::ceil(trees));
  plan.learning_rate =
      options.learning_rate.value_or(rate_sum / static_cast<double>(plan.iterations));
  return {};
}

}  // namespace tabbyboost
