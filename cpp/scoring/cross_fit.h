// Linear models that never score a row that they were fitted on.
//
// Eight models are fitted at once, one in each lane of a vector: seven that each leave out a part of
// the rows, and one for new rows that leaves out none. Each is a ridge regression, fitted by
// coordinate descent on the dual (Shalev-Shwartz and Zhang, 2013). For classes, that does as well as a
// hinge loss, and on vectors it gives the direction of linear discriminant analysis.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "categorical/permutation.h"
#include "objective/labels.h"
#include "support/buffer.h"

namespace tabbyboost {

inline constexpr std::size_t kLanes = 8;
inline constexpr std::size_t kWholeLane = kLanes - 1;
using LaneValues = std::array<float, kLanes>;

/// Which lanes learn from each row, and which one scores it.
class Parts {
 public:
  /// Each row is left out of one lane. A group stays together. With no groups, so do the rows that
  /// have the same hash, which may be copies, unless they are too many for that.
  static Parts at_random(Labels labels, std::span<const std::uint64_t> hashes, std::uint64_t seed);
  /// Each lane learns from the rows that are earlier than those it scores. The first part of the
  /// rows gets no score.
  static Parts in_time_order(Labels labels);

  bool is_scored(std::size_t row) const { return lanes_[row] != kWholeLane; }
  std::size_t scoring_lane(std::size_t row) const { return lanes_[row]; }
  /// 1 for each lane that learns from the row, and otherwise 0.
  const LaneValues& learners(std::size_t row) const { return learners_[lanes_[row]]; }

 private:
  std::vector<std::uint8_t> lanes_;
  std::array<LaneValues, kLanes> learners_ = {};  ///< By scoring lane.
};

/// What one score is fitted to.
struct LinearTask {
  std::span<const float> targets;
  const float* weights = nullptr;  ///< Null if all are 1.
  double penalty = 1;              ///< On the squared coefficients.
};

/// `Rows` has `size()`, `width()`, `values()` (their total), `squared_norm(row)`, and
/// `visit(row, work)`, which calls `work(index, value, step)` for each of the row's values. A
/// coefficient moves by `step` where a plain one would move by `value`, so that it can include a
/// factor of the value.
template <class Rows>
class CrossFit {
 public:
  CrossFit(const Rows& rows, const Parts& parts, const LinearTask& task, Random random)
      : rows_(rows),
        parts_(parts),
        task_(task),
        coefficients_(rows.width(), LaneValues{}),
        duals_(rows.size(), LaneValues{}) {
    find_means();
    // The count of passes depends on no label. A large table needs fewer, and so does its user.
    constexpr std::size_t kVisits = 100'000'000;
    const std::size_t passes = std::clamp<std::size_t>(kVisits / (rows.values() + 1), 3, 12);
    Permutation order = identity_permutation(rows.size());
    for (std::size_t pass = 0; pass < passes; ++pass) {
      random.shuffle(std::span(order));
      for (const RowIndex row : order) step(row);
    }
  }

  /// The score from a model that never saw the row's label, or NaN.
  float held_out_score(std::size_t row) const {
    if (!parts_.is_scored(row) || rows_.squared_norm(row) == 0) return NAN;
    return scores(row)[parts_.scoring_lane(row)];
  }
  // The model for new rows.
  float bias() const { return means_[kWholeLane]; }
  float coefficient(std::size_t index) const { return coefficients_[index][kWholeLane]; }

 private:
  float weight(std::size_t row) const { return task_.weights == nullptr ? 1 : task_.weights[row]; }

  void find_means() {
    std::array<double, kLanes> sums = {};
    std::array<double, kLanes> totals = {};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (std::size_t lane = 0; lane < kLanes && rows_.squared_norm(row) > 0; ++lane) {
        const double share = parts_.learners(row)[lane] * weight(row);
        sums[lane] += share * task_.targets[row];
        totals[lane] += share;
      }
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      means_[lane] = totals[lane] > 0 ? static_cast<float>(sums[lane] / totals[lane]) : 0;
  }

  LaneValues scores(std::size_t row) const {
    LaneValues sums = means_;
    rows_.visit(row, [&](std::size_t index, float value, float) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        sums[lane] += value * coefficients_[index][lane];
    });
    return sums;
  }

  void step(std::size_t row) {
    const float target = task_.targets[row];
    const auto slack = static_cast<float>(std::min(task_.penalty / weight(row), 1e30));
    const float curvature = rows_.squared_norm(row) + slack;
    LaneValues changes = scores(row);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      float& dual = duals_[row][lane];
      changes[lane] = parts_.learners(row)[lane] * (target - changes[lane] - slack * dual) / curvature;
      dual += changes[lane];
    }
    rows_.visit(row, [&, changes](std::size_t index, float, float size) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        coefficients_[index][lane] += size * changes[lane];
    });
  }

  const Rows& rows_;
  const Parts& parts_;
  const LinearTask& task_;
  LaneValues means_ = {};
  Buffer<LaneValues> coefficients_;
  Buffer<LaneValues> duals_;
};

}  // namespace tabbyboost
