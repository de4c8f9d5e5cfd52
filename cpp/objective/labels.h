// What is known about rows besides their features.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/range.h"

namespace tabbyboost {

/// One array for each output, `stride` elements apart.
template <class T>
struct Planes {
  T* data = nullptr;
  std::size_t stride = 0;

  T* operator[](std::size_t output) const { return data + output * stride; }
  Planes from_row(std::size_t row) const { return {data == nullptr ? data : data + row, stride}; }
};

/// A classifier's targets are class indices.
struct Labels {
  std::span<const double> targets;
  const float* weights = nullptr;      ///< Null if all are 1.
  Planes<const double> baseline = {};  ///< Scores that the trees add to; null if there are none.
  std::size_t baseline_planes = 0;  ///< One for each output, or that many for each of some folds.

  std::size_t size() const { return targets.size(); }
  float weight(std::size_t row) const { return weights == nullptr ? 1 : weights[row]; }
  Labels slice(Range rows) const {
    return {targets.subspan(rows.begin, rows.size()),
            weights == nullptr ? nullptr : weights + rows.begin, baseline.from_row(rows.begin),
            baseline_planes};
  }
  Labels in_fold(std::size_t fold, std::size_t outputs) const {
    if (baseline_planes == 0) return *this;
    return {
        targets, weights, {baseline[fold * outputs % baseline_planes], baseline.stride}, outputs};
  }
};

struct Moments {
  double mean = 0;
  double deviation = 0;
  double lowest = 0;
  double highest = 0;
};

/// The weighted mean and standard deviation, and the range, of the targets.
Moments target_moments(Labels labels);

/// Each class's share of the weight, never 0.
std::vector<double> class_shares(Labels labels, std::size_t classes);

}  // namespace tabbyboost
