// Linear models that never score a row that they were fitted on.
//
// Eight models are fitted at once, one in each lane of a vector: seven that each leave out a part
// of the rows, and one for new rows that leaves out none. Each is a ridge regression, fitted by
// coordinate descent on the dual (Shalev-Shwartz and Zhang, 2013). For classes, that does as well
// as a hinge loss, and on vectors it gives the direction of linear discriminant analysis.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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

/// `Rows` is one of the classes of linear_rows.h.
template <class Rows>
class CrossFit {
 public:
  CrossFit(const Rows& rows, const Parts& parts, const LinearTask& task, Random random)
      : rows_(rows),
        parts_(parts),
        task_(task),
        coefficients_(rows.width(), Coefficient{}),
        duals_(rows.size(), LaneValues{}) {
    find_means();
    for (std::size_t index = 0; index < rows.width(); ++index)
      coefficients_[index].variance.fill(rows.prior_variance(index));
    if constexpr (Rows::kHasTerms) favour_telling_terms();
    // The count of passes depends on no label. More rows need fewer.
    constexpr std::size_t kVisits = 100'000'000;
    const std::size_t passes = std::clamp<std::size_t>(kVisits / (rows.values() + 1), 3, 10);
    Permutation order = identity_permutation(rows.size());
    for (std::size_t pass = 0; pass < passes; ++pass) {
      random.shuffle(std::span(order));
      for (const RowIndex row : order) step(row);
    }
  }

  /// The score from a model that never saw the row's label, or NaN.
  float held_out_score(std::size_t row) const {
    if (!parts_.is_scored(row) || rows_.is_empty(row)) return NAN;
    const std::size_t lane = parts_.scoring_lane(row);
    float score = means_[lane];
    rows_.visit(row,
                [&](std::size_t index, float x) { score += x * coefficients_[index].value[lane]; });
    return score;
  }
  // The model for new rows.
  float bias() const { return means_[kWholeLane]; }
  float coefficient(std::size_t index) const { return coefficients_[index].value[kWholeLane]; }

 private:
  struct Coefficient {
    LaneValues value;
    LaneValues variance;  ///< Of its prior, which divides the penalty on it.
  };

  float weight(std::size_t row) const { return task_.weights == nullptr ? 1 : task_.weights[row]; }

  void find_means() {
    std::array<double, kLanes> sums = {};
    std::array<double, kLanes> totals = {};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (std::size_t lane = 0; lane < kLanes && !rows_.is_empty(row); ++lane) {
        const double share = parts_.learners(row)[lane] * weight(row);
        sums[lane] += share * task_.targets[row];
        totals[lane] += share;
      }
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      means_[lane] = totals[lane] > 0 ? static_cast<float>(sums[lane] / totals[lane]) : 0;
  }

  /// Widens the prior of a term by how far the mean of its rows is from that of all, much as Wang
  /// and Manning (2012) scale terms by naive Bayes. Each lane looks at its own rows alone.
  void favour_telling_terms() {
    constexpr float kPriorRows = 5;
    constexpr double kShareForAll = 1.0 / 3;
    struct Sums {
      LaneValues effect, weight, squares;
    };
    Buffer<Sums> sums(rows_.width(), Sums{});
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      LaneValues shares = parts_.learners(row);
      for (float& share : shares) share *= weight(row);
      rows_.visit(row, [&, shares, means = means_, target = task_.targets[row]](std::size_t index,
                                                                                float x) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          sums[index].effect[lane] += shares[lane] * (target - means[lane]);
          sums[index].weight[lane] += shares[lane];
          sums[index].squares[lane] += shares[lane] * x * x;
        }
      });
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const auto effect = [&](std::size_t index) {
        return std::abs(sums[index].effect[lane]) / (sums[index].weight[lane] + kPriorRows);
      };
      double total = 0;
      double effects = 0;
      for (std::size_t index = 0; index < sums.size(); ++index) {
        const double part = sums[index].squares[lane] * rows_.prior_variance(index);
        total += part;
        effects += part * effect(index);
      }
      for (std::size_t index = 0; index < sums.size() && effects > 0; ++index) {
        const double factor = kShareForAll + (1 - kShareForAll) * effect(index) * total / effects;
        coefficients_[index].variance[lane] *= static_cast<float>(factor);
      }
    }
  }

  void step(std::size_t row) {
    const auto slack = static_cast<float>(std::min(task_.penalty / weight(row), 1e30));
    LaneValues scores = means_;
    LaneValues curvatures = {};
    rows_.visit(row, [&](std::size_t index, float x) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        scores[lane] += x * coefficients_[index].value[lane];
        curvatures[lane] += x * x * coefficients_[index].variance[lane];
      }
    });
    LaneValues changes;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const float gradient = task_.targets[row] - scores[lane] - slack * duals_[row][lane];
      changes[lane] = parts_.learners(row)[lane] * gradient / (curvatures[lane] + slack);
      duals_[row][lane] += changes[lane];
    }
    rows_.visit(row, [&, changes](std::size_t index, float x) {
      Coefficient& own = coefficients_[index];
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        own.value[lane] += x * changes[lane] * own.variance[lane];
    });
  }

  const Rows& rows_;
  const Parts& parts_;
  const LinearTask& task_;
  LaneValues means_ = {};
  Buffer<Coefficient> coefficients_;
  Buffer<LaneValues> duals_;
};

}  // namespace tabbyboost
