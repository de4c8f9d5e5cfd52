// Kernels against plain definitions.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "check.h"
#include "data/border_search.h"
#include "simd/kernels.h"
#include "support/random.h"

using namespace tabbyboost;

namespace {

void exp_and_log_are_accurate() {
  std::vector<float> arguments;
  for (int step = -4000; step <= 4000; ++step) arguments.push_back(static_cast<float>(step) / 100);
  std::vector<float> powers = arguments;
  kernels().exponentiate(powers.data(), powers.size());
  std::vector<float> logarithms = powers;
  kernels().take_logarithms(logarithms.data(), logarithms.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    CHECK(std::abs(powers[i] / std::exp(double{arguments[i]}) - 1) < 4e-7);
    const double exact = std::log(double{powers[i]});
    CHECK(std::abs(logarithms[i] - exact) <= 4e-7 * std::abs(exact));
  }
}

void bins_count_the_borders_below() {
  for (std::size_t count = 0; count < 1000; count += count < 260 ? 1 : 370) {
    // With the smaller step, many borders and values round to the same float.
    const double step = count % 2 == 0 ? 1 : 1e-8;
    std::vector<double> borders(count);
    for (std::size_t i = 0; i < count; ++i) borders[i] = 1 + static_cast<double>(i) * step;
    std::vector<double> values = {NAN, INFINITY, -INFINITY, 1e300};
    for (std::size_t half = 0; half < 2 * count + 150; ++half)
      values.push_back(1 + (static_cast<double>(half) / 2 - 1) * step);
    // Then whole vectors of values that equal no border.
    for (std::size_t i = 0; i < count + 150; ++i) values.push_back(static_cast<double>(i) + 0.3);
    std::vector<std::uint16_t> bins(values.size());
    kernels().find_bins(values.data(), values.size(), BorderSearch(borders, 7).table(),
                        bins.data());
    CHECK(bins[0] == 7);
    for (std::size_t i = 1; i < values.size(); ++i) {
      CHECK(bins[i] == 1 + std::ranges::lower_bound(borders, values[i]) - borders.begin());
    }
  }
}

void entries_are_split_in_order() {
  Random random(2);
  for (std::size_t count = 1; count < 100; ++count) {
    std::vector<std::uint8_t> packed(count * kGroupWidth);
    for (std::uint8_t& bin : packed) bin = static_cast<std::uint8_t>(random.below(256));
    std::vector<std::uint16_t> entries(count);
    std::iota(entries.rbegin(), entries.rend(), std::uint16_t{0});
    std::vector<std::uint16_t> expected = entries;
    const auto outside = std::ranges::stable_partition(expected, [&](std::size_t entry) {
      return packed[entry * kGroupWidth] >= 30 && packed[entry * kGroupWidth] <= 140;
    });
    std::vector<std::uint16_t> space(count);
    const std::size_t inside = kernels().split_entries({packed.data(), false}, {30, 140, true},
                                                       entries.data(), count, space.data());
    CHECK(inside == count - outside.size() && entries == expected);
  }
}

void rounding_has_no_bias() {
  const std::vector<Derivative> derivatives(100000, {-0.3F, 1.6F});
  std::vector<PackedSum> packed(derivatives.size());
  kernels().quantize(5, derivatives.data(), derivatives.size(), {1, 1}, packed.data());
  const PackedSum total = std::accumulate(packed.begin(), packed.end(), PackedSum{0});
  CHECK(std::abs(static_cast<std::int32_t>(total >> 32) + 30000) < 600);
  CHECK(std::abs(static_cast<std::int32_t>(total) - 160000) < 600);
}

void sampling_keeps_its_rate_and_has_no_bias() {
  constexpr std::size_t kRows = 2000;
  constexpr int kDraws = 400;
  Random random(1);
  std::vector<float> importance(kRows);
  for (float& value : importance) value = static_cast<float>(random.uniform() + 0.1);
  double drawn_rows = 0;
  double estimate = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    std::vector<float> weights(kRows);
    std::vector<float> chances = importance;
    std::vector<std::uint16_t> drawn(kRows);
    kernels().draw_bayesian_weights(random.next(), kRows, 1, weights.data());
    kernels().importance_to_chances(chances.data(), weights.data(), kRows, 0.4F);
    const std::size_t size =
        kernels().draw_rows(random.next(), chances.data(), kRows, weights.data(), drawn.data());
    drawn_rows += static_cast<double>(size);
    for (std::size_t i = 0; i < size; ++i) estimate += weights[i] * importance[drawn[i]];
  }
  CHECK(std::abs(drawn_rows / (kDraws * kRows) - 0.4) < 0.01);
  CHECK(std::abs(estimate / kDraws / std::accumulate(importance.begin(), importance.end(), 0.0) -
                 1) < 0.01);
}

}  // namespace

int main() {
  exp_and_log_are_accurate();
  bins_count_the_borders_below();
  entries_are_split_in_order();
  rounding_has_no_bias();
  sampling_keeps_its_rate_and_has_no_bias();
}
