// Stands in for many rows in sums over pairs, so that a large group costs no more for each row than
// a small one does.
//
// A pair's loss is a smooth function of either score. So a row can be spread over the four nearest
// points of a grid, by the weights of cubic interpolation, and the sum over many rows is then a sum
// over the points. The error of a pair's terms is under 1e-4.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "simd/kernels.h"

namespace tabbyboost {

class ScoreGrid {
 public:
  /// An empty grid for these scores.
  explicit ScoreGrid(std::span<const double> scores) : greatest_(std::ranges::max(scores)) {
    const auto points = static_cast<std::size_t>(place_of(std::ranges::min(scores))) + 3;
    for (std::size_t point = 0; point < points; ++point)
      odds_.push_back(static_cast<float>(kStep * (1 - static_cast<double>(point))));
    kernels().exponentiate(odds_.data(), points);
    rows_.resize(points);
  }

  void add(double score) {
    const double place = place_of(score);
    const double t = place - std::floor(place);
    const std::array weights = {-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2,
                                -(t + 1) * t * (t - 2) / 2, (t + 1) * t * (t - 1) / 6};
    for (std::size_t near = 0; near < weights.size(); ++near)
      rows_[static_cast<std::size_t>(place) - 1 + near] += weights[near];
  }

  /// For each point, e^score over the greatest, and the number of rows that it stands for.
  std::span<const float> odds() const { return odds_; }
  std::span<const double> rows() const { return rows_; }

 private:
  static constexpr double kStep = 0.375;
  static constexpr double kSpan = 40;  ///< `exponentiate` tells no lower scores apart.

  double place_of(double score) const { return 1 + std::min(kSpan, greatest_ - score) / kStep; }

  double greatest_;
  std::vector<float> odds_;
  std::vector<double> rows_;
};

}  // namespace tabbyboost
