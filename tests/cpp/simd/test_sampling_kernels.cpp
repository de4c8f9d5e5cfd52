// The kernels that draw, weigh and rank rows at random, and the exp and log that they rest on.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "kernel_test.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kManyDraws = 20001;

/// The Kolmogorov-Smirnov test, which uniform draws fail about once in 100,000 times.
bool are_uniform(std::vector<double> draws) {
  std::sort(draws.begin(), draws.end());
  const auto count = static_cast<double>(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (!is_near(draws[i], static_cast<double>(i) / count, 2.5 / std::sqrt(count))) return false;
  }
  return true;
}

std::vector<Derivative> random_derivatives(Random& random, std::size_t count) {
  return generate<Derivative>(count, [&] {
    return Derivative{static_cast<float>(random.bell()), static_cast<float>(random.uniform())};
  });
}

void exp_and_log_are_accurate() {
  const auto check = [](const std::vector<float>& arguments) {
    std::vector<float> powers = arguments;
    kernels().exponentiate(powers.data(), powers.size());
    std::vector<float> logarithms = powers;
    kernels().take_logarithms(logarithms.data(), logarithms.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const double power = std::exp(std::clamp(double{arguments[i]}, -40.0, 40.0));
      CHECK(is_near(powers[i], power, 4e-7 * power));
      const double logarithm = std::log(double{powers[i]});
      CHECK(is_near(logarithms[i], logarithm, 4e-7 * std::abs(logarithm)));
    }
  };
  Random random(1);
  for (const std::size_t count : kCounts) check(random_between<float>(random, count, -2, 2));
  check(random_between<float>(random, kManyDraws, -45, 45));
  check({0, 1e-6F, -1e-6F, 40, -40, 1e30F, INFINITY, -INFINITY});
}

void magnitudes_are_summed() {
  Random random(2);
  for (const std::size_t count : kCounts) {
    const std::vector<Derivative> derivatives = random_derivatives(random, count);
    double absolute = 0;
    double squared = 0;
    double hessian = 0;
    for (const Derivative& derivative : derivatives) {
      absolute += std::abs(derivative.gradient);
      squared += derivative.gradient * derivative.gradient;
      hessian += derivative.hessian;
    }
    const Magnitudes sums = kernels().sum_magnitudes(derivatives.data(), count);
    CHECK(is_near(sums.absolute, absolute, 1e-6 * absolute));
    CHECK(is_near(sums.squared, squared, 1e-6 * squared));
    CHECK(is_near(sums.hessian, hessian, 1e-6 * hessian));
  }
}

void importance_is_added() {
  Random random(3);
  for (const std::size_t count : kCounts) {
    const std::vector<Derivative> derivatives = random_derivatives(random, count);
    std::vector<float> importance = random_between<float>(random, count, 0, 1);
    std::vector<float> expected = importance;
    for (std::size_t i = 0; i < count; ++i) {
      expected[i] += std::abs(derivatives[i].gradient) + 0.3F * derivatives[i].hessian;
    }
    kernels().add_importance(derivatives.data(), count, 0.3F, importance.data());
    CHECK(importance == expected);
  }
}

std::vector<float> bayesian_weights(std::uint64_t seed, std::size_t count, float temperature) {
  std::vector<float> weights(count);
  kernels().draw_bayesian_weights(seed, count, temperature, weights.data());
  return weights;
}

void bayesian_weights_are_powers_of_exponential_draws() {
  const std::vector<float> draws = bayesian_weights(4, kManyDraws, 1);
  std::vector<double> quantiles(kManyDraws);
  for (std::size_t i = 0; i < kManyDraws; ++i) quantiles[i] = std::exp(-draws[i]);
  CHECK(are_uniform(quantiles));
  // Each half of the seed matters.
  CHECK(draws != bayesian_weights(5, kManyDraws, 1));
  CHECK(draws != bayesian_weights(4 + (std::uint64_t{1} << 32), kManyDraws, 1));
  for (const std::size_t count : kCounts) {
    for (const float temperature : {0.0F, 0.5F, 1.0F, 2.0F}) {
      const std::vector<float> weights = bayesian_weights(4, count, temperature);
      for (std::size_t i = 0; i < count; ++i) {
        const double expected = std::pow(double{draws[i]}, double{temperature});
        CHECK(is_near(weights[i], expected, 5e-6 * expected));
      }
    }
  }
}

/// Finds by bisection the factor that makes min(factor * size, 1) average `rate`.
std::vector<double> plain_probabilities(const std::vector<double>& sizes, double rate) {
  std::vector<double> probabilities(sizes.size());
  double low = 0;
  double high = 1000;
  for (int step = 0; step < 40; ++step) {
    const double factor = (low + high) / 2;
    double total = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      total += probabilities[i] = std::min(factor * sizes[i], 1.0);
    }
    (total < rate * static_cast<double>(sizes.size()) ? low : high) = factor;
  }
  return probabilities;
}

void probabilities_follow_importance_and_average_the_rate() {
  Random random(5);
  for (const std::size_t count : kCounts) {
    for (const float rate : {0.1F, 0.5F}) {
      std::vector<float> values = random_between<float>(random, count, 0.1, 2);
      for (std::size_t i = 3; i < count; i += 20) values[i] *= 50;  // These reach the cap of 1.
      const std::vector<float> weights = random_between<float>(random, count, 0.5, 2);
      std::vector<double> sizes(count);
      for (std::size_t i = 0; i < count; ++i) sizes[i] = values[i] * weights[i];
      const std::vector<double> expected = plain_probabilities(sizes, rate);
      kernels().importance_to_probabilities(values.data(), weights.data(), count, rate);
      // The kernel refines its threshold only a few times, so it may fall a little short.
      for (std::size_t i = 0; i < count; ++i)
        CHECK(is_near(values[i], expected[i], 2e-3 * expected[i]));
    }
  }
  // If no row has any importance, all are equally likely.
  std::vector<float> values(9, 0);
  kernels().importance_to_probabilities(values.data(), std::vector<float>(9, 1).data(), 9, 0.25F);
  for (const float probability : values) CHECK(is_near(probability, 0.25, 1e-6));
}

void rows_are_drawn_with_their_probabilities_and_reweighted() {
  static constexpr float kProbabilities[] = {1, 0, 0.1F, 0.5F, 0.9F};
  Random random(6);
  const auto check = [&](std::size_t count) {
    std::vector<float> probabilities(count);
    for (std::size_t i = 0; i < count; ++i) probabilities[i] = kProbabilities[i % 5];
    std::vector<float> weights = random_between<float>(random, count, 0.5, 2);
    for (std::size_t i = 6; i < count; i += 7) weights[i] = 0;
    std::vector<float> new_weights = weights;
    std::vector<std::uint16_t> drawn(count);
    const std::size_t size = kernels().draw_rows(random.next(), probabilities.data(), count,
                                                 new_weights.data(), drawn.data());
    double hits[5] = {};
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t row = drawn[i];
      CHECK(i == 0 || drawn[i - 1] < row);
      CHECK(weights[row] > 0 && new_weights[i] == weights[row] / probabilities[row]);
      ++hits[row % 5];
    }
    double trials[5] = {};
    for (std::size_t row = 0; row < count; ++row) trials[row % 5] += weights[row] > 0;
    for (std::size_t kind = 0; kind < 5; ++kind) {
      const double p = kProbabilities[kind];
      CHECK(is_near(hits[kind], trials[kind] * p, 4.5 * std::sqrt(trials[kind] * p * (1 - p))));
    }
  };
  for (const std::size_t count : kCounts) check(count);
  check(65535);
}

void derivatives_are_rounded_to_a_neighbour() {
  Random random(7);
  for (const std::size_t count : kCounts) {
    std::vector<Derivative> derivatives = random_derivatives(random, count);
    for (std::size_t i = 2; i < count; i += 5) derivatives[i] = {-0.5F, 0};  // These are exact.
    std::vector<PackedSum> packed(count);
    kernels().quantize(random.next(), derivatives.data(), count, {20, 50}, packed.data());
    for (std::size_t i = 0; i < count; ++i) {
      CHECK(std::abs(gradient_of(packed[i]) - 20.0 * derivatives[i].gradient) < 1);
      CHECK(std::abs(hessian_of(packed[i]) - 50.0 * derivatives[i].hessian) < 1);
    }
  }
}

void rounding_has_no_bias() {
  const std::vector<Derivative> derivatives(100000, {-0.3F, 1.6F});
  std::vector<PackedSum> packed(derivatives.size());
  kernels().quantize(5, derivatives.data(), derivatives.size(), {1, 1}, packed.data());
  const PackedSum total = std::accumulate(packed.begin(), packed.end(), PackedSum{0});
  CHECK(is_near(gradient_of(total), -30000, 600));
  CHECK(is_near(hessian_of(total), 160000, 600));
  // The two are rounded independently, so both go up in 0.7 * 0.6 of the rows.
  const auto both_up = std::count(packed.begin(), packed.end(), packed_sum(0, 2));
  CHECK(is_near(static_cast<double>(both_up), 42000, 600));
}

void odds_get_logistic_noise() {
  Random random(8);
  const std::vector<float> odds = random_between<float>(random, kManyDraws, 0.01, 10);
  std::vector<float> keys(kManyDraws);
  kernels().add_logistic_noise(9, odds.data(), kManyDraws, keys.data());
  std::vector<double> quantiles(kManyDraws);
  for (std::size_t i = 0; i < kManyDraws; ++i) quantiles[i] = keys[i] / (keys[i] + odds[i]);
  CHECK(are_uniform(quantiles));
  for (const std::size_t count : kCounts) {
    std::vector<float> first(count);
    kernels().add_logistic_noise(9, odds.data(), count, first.data());
    CHECK(std::equal(first.begin(), first.end(), keys.begin()));
    kernels().add_logistic_noise(10, odds.data(), count, first.data());
    CHECK(count == 0 || !std::equal(first.begin(), first.end(), keys.begin()));
  }
}

void rows_are_ranked_by_descending_key() {
  Random random(9);
  for (const std::size_t count : kCounts) {
    if (count > kMostCountedRanks) continue;
    // There are many ties, and of two tied rows the later comes first.
    std::vector<float> keys = generate<float>(
        count + kRankPadding, [&] { return std::pow(1.01, random_signed(random, 100)); });
    std::vector<std::uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0U);
    std::sort(expected.begin(), expected.end(), [&](std::uint32_t a, std::uint32_t b) {
      return keys[a] != keys[b] ? keys[a] > keys[b] : a > b;
    });
    std::vector<std::uint32_t> order(count);
    kernels().rank_by_counting(keys.data(), count, order.data());
    CHECK(order == expected);
  }
}

}  // namespace

int main() {
  exp_and_log_are_accurate();
  magnitudes_are_summed();
  importance_is_added();
  bayesian_weights_are_powers_of_exponential_draws();
  probabilities_follow_importance_and_average_the_rate();
  rows_are_drawn_with_their_probabilities_and_reweighted();
  derivatives_are_rounded_to_a_neighbour();
  rounding_has_no_bias();
  odds_get_logistic_noise();
  rows_are_ranked_by_descending_key();
}
