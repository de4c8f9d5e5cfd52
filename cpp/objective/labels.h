// What is known about rows besides their features.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/range.h"
#include "support/workers.h"

namespace tabbyboost {

/// One array for each output, `stride` elements apart.
template <class T>
struct Planes {
  T* data = nullptr;
  std::size_t stride = 0;

  T* operator[](std::size_t output) const { return data + output * stride; }
  Planes from_row(std::size_t row) const { return {data == nullptr ? data : data + row, stride}; }
};

using GroupId = std::uint32_t;

/// A classifier's targets are class indices, or else probabilities.
struct Labels {
  std::span<const double> targets;  ///< The first of each row's. The others follow as planes.
  const float* weights = nullptr;   ///< Null if all are 1.
  std::size_t target_count = 1;
  std::size_t target_stride = 0;
  Planes<const double> baseline = {};  ///< Scores that the trees add to; null if there are none.
  /// One for each output or, where an init model's trees were replayed, for each permutation and
  /// output.
  std::size_t baseline_planes = 0;
  const GroupId* groups = nullptr;  ///< Null if each row stands alone.
  /// The workers that hold the other rows. Every figure of the whole table must include theirs.
  Workers workers = {};

  std::size_t size() const { return targets.size(); }
  float weight(std::size_t row) const { return weights == nullptr ? 1 : weights[row]; }
  /// A soft label counts as the likelier class.
  std::size_t class_of(std::size_t row) const {
    return static_cast<std::size_t>(std::ceil(targets[row] - 0.5));
  }

  Labels slice(Range rows) const {
    Labels part = *this;
    part.targets = targets.subspan(rows.begin, rows.size());
    part.baseline = baseline.from_row(rows.begin);
    if (weights != nullptr) part.weights += rows.begin;
    if (groups != nullptr) part.groups += rows.begin;
    return part;
  }
  /// With just the target that goes with this output. A single target goes with all.
  Labels of_target(std::size_t output) const {
    Labels one = *this;
    if (target_count > 1) one.targets = {targets.data() + output * target_stride, size()};
    one.target_count = 1;
    return one;
  }
  Labels for_permutation(std::size_t permutation, std::size_t outputs) const {
    Labels own = *this;
    if (baseline_planes == 0) return own;
    own.baseline.data = baseline[permutation * outputs % baseline_planes];
    own.baseline_planes = outputs;
    return own;
  }

  // These need the rows of each group to lie together.
  bool starts_group(std::size_t row) const {
    return groups == nullptr || row == 0 || groups[row] != groups[row - 1];
  }
  std::size_t group_end(std::size_t row) const {
    for (++row; row < size() && !starts_group(row);) ++row;
    return row;
  }
};

/// A hash of the row's targets and baseline.
std::uint64_t hash_label(Labels labels, std::size_t row);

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
