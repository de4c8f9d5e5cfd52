// The losses that order the rows within each group. docs/losses.md gives their formulas.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "objective/block_math.h"
#include "objective/groups.h"
#include "objective/score_grid.h"

namespace tabbyboost {
namespace {

class GroupLoss : public Objective {
 protected:
  GroupLoss() {
    start = {0};
    is_row_wise = false;
    needs_groups = true;
  }
};

/// The squared error, less each group's mean error.
class GroupSquaredError final : public GroupLoss {
 public:
  explicit GroupSquaredError(LossSetup setup) {
    const double deviation = target_moments(setup.labels).deviation;
    unit = deviation > 1e-300 ? std::ldexp(1.0, std::ilogb(deviation)) : 1;
  }

  void differentiate_all(ThreadPool& pool, Labels rows, Scores scores, Random /*random*/,
                         Planes<Derivative> result) const override {
    each_error(pool, rows, scores, [&](std::size_t row, double error, double group_weight) {
      const double weight = rows.weight(row);
      result[0][row] =
          derivative(weight * error, weight * std::max(1 - weight / group_weight, 0.0));
    });
  }
  double measure_all(ThreadPool& pool, Labels rows, Scores scores) const override {
    return unit * std::sqrt(each_error(pool, rows, scores, [](std::size_t, double, double) {}));
  }

 private:
  /// Returns the mean of the squares.
  template <class Work>
  double each_error(ThreadPool& pool, Labels rows, Scores scores, const Work& work) const {
    return for_each_group(pool, rows, [&](Range group, std::size_t) {
      const auto error = [&](std::size_t row) {
        return (rows.targets[row] - scores[0][row]) / unit;
      };
      double sum = 0;
      double weight = 1e-300;
      for (std::size_t row = group.begin; row < group.end; ++row) {
        sum += rows.weight(row) * error(row);
        weight += rows.weight(row);
      }
      double squares = 0;
      for (std::size_t row = group.begin; row < group.end; ++row) {
        const double centred = error(row) - sum / weight;
        work(row, centred, weight);
        squares += rows.weight(row) * centred * centred;
      }
      return std::pair(squares, weight);
    });
  }
};

/// One group, and the logistic losses of weighted pairs of its rows.
struct alignas(kCacheLine) Pairs {
  Labels rows;
  const double* scores = nullptr;
  std::vector<float> odds;  ///< e^score, over the group's greatest.
  Derivative* result = nullptr;
  // Scratch space.
  std::vector<std::uint32_t> order;
  std::vector<double> numbers;
  std::vector<float> keys;

  void start(Labels group, const double* group_scores) {
    rows = group;
    scores = group_scores;
    const double greatest = *std::max_element(scores, scores + rows.size());
    odds.resize(rows.size());
    std::transform(scores, scores + rows.size(), odds.begin(),
                   [=](double score) { return static_cast<float>(score - greatest); });
    kernels().exponentiate(odds.data(), odds.size());
  }

  /// The row with the higher target should come first. With equal targets, the weight must be 0.
  void add(std::size_t a, std::size_t b, float weight) const {
    const float share = odds[b] / (odds[a] + odds[b]);
    const float pull = weight * (rows.targets[a] > rows.targets[b] ? share : share - 1);
    const float curvature = weight * share * (1 - share);
    result[a] = {result[a].gradient + pull, result[a].hessian + curvature};
    result[b] = {result[b].gradient - pull, result[b].hessian + curvature};
  }

  /// Calls `work(better, worse)` for each pair of rows with different targets.
  template <class Work>
  void each_pair(const Work& work) {
    rank_rows(rows, rows.targets.data(), order);
    for (std::size_t place = 0, worse = 0; place < order.size(); ++place) {
      while (worse < order.size() && rows.targets[order[worse]] >= rows.targets[order[place]])
        ++worse;
      for (std::size_t other = worse; other < order.size(); ++other)
        work(order[place], order[other]);
    }
  }

  /// Calls `work(row, grid)` for each of these rows, with a grid of those that have come before it
  /// and have another target.
  template <class Work>
  void sweep(const auto& sorted, const Work& work) const {
    ScoreGrid grid({scores, rows.size()});
    auto unadded = sorted.begin();
    for (const std::size_t row : sorted) {
      for (; rows.targets[*unadded] != rows.targets[row]; ++unadded) grid.add(scores[*unadded]);
      work(row, grid);
    }
  }
};

class PairLoss : public GroupLoss {
 public:
  void differentiate_all(ThreadPool& pool, Labels rows, Scores scores, Random random,
                         Planes<Derivative> result) const final {
    std::vector<Pairs> spaces(pool.size());
    for_each_group(pool, rows, [&](Range group, std::size_t thread_index) {
      const Labels own = rows.slice(group);
      Pairs& pairs = spaces[thread_index];
      pairs.result = result[0] + group.begin;
      std::fill_n(pairs.result, group.size(), Derivative{});
      if (std::ranges::adjacent_find(own.targets, std::not_equal_to{}) != own.targets.end()) {
        pairs.start(own, scores[0] + group.begin);
        add_pairs(pairs, static_cast<float>(mean_weight(own)), random.fork(group.begin));
      }
      return std::pair(0.0, 0.0);
    });
  }

 protected:
  PairLoss() { max_step = 5; }
  virtual void add_pairs(Pairs& pairs, float group_weight, Random random) const = 0;
};

class PairLogit final : public PairLoss {
 public:
  explicit PairLogit(LossSetup /*setup*/) {}

  double measure_all(ThreadPool& pool, Labels rows, Scores scores) const override {
    std::vector<Pairs> spaces(pool.size());
    return for_each_group(pool, rows, [&](Range group, std::size_t thread_index) {
      Pairs& pairs = spaces[thread_index];
      pairs.start(rows.slice(group), scores[0] + group.begin);
      const auto [loss, count] =
          group.size() > kMostExactRows ? measure_on_grid(pairs) : measure_exactly(pairs);
      const double weight = mean_weight(pairs.rows);
      return std::pair(weight * loss, weight * count);
    });
  }

 private:
  static constexpr std::size_t kMostExactRows = 200;

  // These two give the sum of the pairs' losses, and their number.
  static std::pair<double, double> measure_exactly(Pairs& pairs) {
    // A pair's loss is the logarithm of this factor, and many share one logarithm.
    double product = 1;
    double loss = 0;
    double count = 0;
    pairs.each_pair([&](std::size_t better, std::size_t worse) {
      product *= 1 + pairs.odds[worse] / pairs.odds[better];
      if (product > 1e250) loss += std::log(std::exchange(product, 1));
      ++count;
    });
    return {loss + std::log(product), count};
  }

  static std::pair<double, double> measure_on_grid(Pairs& pairs) {
    double loss = 0;
    double count = 0;
    rank_rows(pairs.rows, pairs.rows.targets.data(), pairs.order);
    pairs.sweep(pairs.order, [&](std::size_t worse, const ScoreGrid& better) {
      const std::size_t points = better.odds().size();
      pairs.keys.resize(points);
      std::ranges::transform(better.odds(), pairs.keys.begin(),
                             [own = pairs.odds[worse]](float odds) { return 1 + own / odds; });
      kernels().take_logarithms(pairs.keys.data(), points);
      loss += sum_in_lanes(points, [&](std::size_t i) { return better.rows()[i] * pairs.keys[i]; });
      count += sum_in_lanes(points, [&](std::size_t i) { return better.rows()[i]; });
    });
    return {loss, count};
  }

  void add_pairs(Pairs& pairs, float group_weight, Random /*random*/) const override {
    if (pairs.rows.size() <= kMostExactRows) {
      return pairs.each_pair(
          [&](std::size_t better, std::size_t worse) { pairs.add(better, worse, group_weight); });
    }
    const auto meet = [&](std::size_t row, const ScoreGrid& grid, bool is_better) {
      const std::span rows = grid.rows();
      std::vector<float>& upsets = pairs.keys;  // The chance that the worse row comes first.
      upsets.resize(rows.size());
      std::ranges::transform(grid.odds(), upsets.begin(), [=, own = pairs.odds[row]](float odds) {
        return (is_better ? odds : own) / (odds + own);
      });
      const double pull =
          sum_in_lanes(rows.size(), [&](std::size_t i) { return rows[i] * upsets[i]; });
      const double curvature = sum_in_lanes(
          rows.size(), [&](std::size_t i) { return rows[i] * upsets[i] * (1 - upsets[i]); });
      Derivative& own = pairs.result[row];
      own = derivative(own.gradient + group_weight * (is_better ? pull : -pull),
                       own.hessian + group_weight * std::max(curvature, 0.0));
    };
    rank_rows(pairs.rows, pairs.rows.targets.data(), pairs.order);
    pairs.sweep(pairs.order,
                [&](std::size_t row, const ScoreGrid& grid) { meet(row, grid, false); });
    pairs.sweep(std::views::reverse(pairs.order),
                [&](std::size_t row, const ScoreGrid& grid) { meet(row, grid, true); });
  }
};

/// Burges, 2010: a pair weighs what swapping it would change in the NDCG.
class LambdaMart final : public PairLoss {
 public:
  explicit LambdaMart(LossSetup setup) : gains_(~std::size_t{0}, false) {
    setup.spec.take_choice("metric", {"NDCG"});
    lowest_target = 0;
  }

 private:
  void add_pairs(Pairs& pairs, float group_weight, Random /*random*/) const override {
    // Pairs that both lie below the top places matter little, and would cost the square of the
    // rows.
    constexpr std::size_t kTopPlaces = 32;
    const std::span targets = pairs.rows.targets;
    const double scale = group_weight / gains_.ideal(pairs.rows, pairs.numbers);
    rank_rows(pairs.rows, pairs.scores, pairs.order);
    pairs.numbers.resize(targets.size());
    for (std::size_t place = 0; place < targets.size(); ++place)
      pairs.numbers[place] = gains_.discount(place);
    for (std::size_t first = 0; first < std::min(kTopPlaces, targets.size()); ++first) {
      const std::size_t a = pairs.order[first];
      for (std::size_t second = first + 1; second < targets.size(); ++second) {
        const std::size_t b = pairs.order[second];
        if (targets[a] == targets[b]) continue;
        const double change =
            std::abs(targets[a] - targets[b]) * (pairs.numbers[first] - pairs.numbers[second]);
        pairs.add(a, b, static_cast<float>(change * scale));
      }
    }
  }

  Gains gains_;
};

/// Gulin, Kuralenok and Pavlov, 2011: the rows are ranked several times with noise on their scores,
/// and neighbours make pairs, which weigh more near the top.
class YetiRank final : public PairLoss {
 public:
  explicit YetiRank(LossSetup setup)
      : rankings_(static_cast<std::size_t>(
            std::ceil(setup.spec.take_number("permutations", 10, 0, 1001)))),
        decay_(static_cast<float>(setup.spec.take_number("decay", 0.85, 0, 1))),
        per_target_(1 / full_difference(setup.labels)) {
    lowest_target = 0;
  }

 private:
  /// The difference of targets at which a pair has its full weight: twice that between the lowest
  /// and the median of their distinct values. For even grades this is their range, but unlike the
  /// range it does not follow a heavy tail, beside which most pairs would weigh nothing.
  static double full_difference(Labels labels) {
    std::vector<double> values(labels.targets.begin(), labels.targets.end());
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    if (values.size() < 2) return 1;
    return (values[(values.size() - 1) / 2] - values[0]) + (values[values.size() / 2] - values[0]);
  }

  void add_pairs(Pairs& pairs, float group_weight, Random random) const override {
    const std::span targets = pairs.rows.targets;
    // Further down, a pair would weigh under a thousandth of the first.
    const std::size_t places =
        std::min(targets.size(), static_cast<std::size_t>(7 / (1 - decay_)) + 2);
    pairs.keys.resize(targets.size() + kRankPadding);
    pairs.order.resize(targets.size());
    for (std::size_t ranking = 0; ranking < rankings_; ++ranking) {
      rank_with_noise(pairs, places, random.next());
      float weight = group_weight / static_cast<float>(rankings_);
      for (std::size_t place = 1; place < places; ++place, weight *= decay_) {
        const std::size_t a = pairs.order[place - 1];
        const std::size_t b = pairs.order[place];
        const double difference = std::min(std::abs(targets[a] - targets[b]) * per_target_, 1.0);
        pairs.add(a, b, weight * static_cast<float>(difference));
      }
    }
  }

  static void rank_with_noise(Pairs& pairs, std::size_t places, std::uint64_t seed) {
    const std::size_t count = pairs.order.size();
    kernels().add_logistic_noise(seed, pairs.odds.data(), count, pairs.keys.data());
    if (count <= kMostCountedRanks)
      return kernels().rank_by_counting(pairs.keys.data(), count, pairs.order.data());
    std::iota(pairs.order.begin(), pairs.order.end(), 0U);
    std::ranges::partial_sort(
        pairs.order, pairs.order.begin() + static_cast<std::ptrdiff_t>(places), std::greater{},
        [&](std::uint32_t row) { return std::pair(pairs.keys[row], row); });
  }

  std::size_t rankings_;
  float decay_;
  double per_target_;
};

}  // namespace

std::span<const LossEntry> ranking_losses() {
  static constexpr LossEntry kLosses[] = {
      {"YetiRank", make_loss<YetiRank>, "NDCG"},
      {"LambdaMart", make_loss<LambdaMart>, "NDCG"},
      {"PairLogit", make_loss<PairLogit>},
      {"QueryRMSE", make_loss<GroupSquaredError>},
  };
  return kLosses;
}

}  // namespace tabbyboost
