// Losses: what boosting minimises, and how well it has done.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/link.h"
#include "simd/kernels.h"
#include "support/range.h"

namespace tabbyboost {

/// The most rows that an objective is given at once.
inline constexpr std::size_t kObjectiveBlock = 512;

/// Targets and weights of some rows. A classifier's targets are class indices.
struct Labels {
  std::span<const double> targets;
  const float* weights = nullptr;  ///< Null if all are 1.

  std::size_t size() const { return targets.size(); }
  float weight(std::size_t row) const { return weights == nullptr ? 1 : weights[row]; }
  Labels slice(Range rows) const {
    return {targets.subspan(rows.begin, rows.size()),
            weights == nullptr ? nullptr : weights + rows.begin};
  }
};

/// One array for each output, `stride` elements apart.
template <class T>
struct Planes {
  T* data = nullptr;
  std::size_t stride = 0;

  T* operator[](std::size_t output) const { return data + output * stride; }
  Planes from_row(std::size_t row) const { return {data + row, stride}; }
};

class Objective {
 public:
  virtual ~Objective() = default;

  std::size_t outputs() const { return start.size(); }

  /// Writes each row's negative gradient, in units of `unit`, and its hessian, both unweighted.
  virtual void differentiate(std::span<const double> targets, Planes<const double> scores,
                             Planes<Derivative> derivatives) const = 0;
  /// Writes each row's loss, unweighted.
  virtual void measure(std::span<const double> targets, Planes<const double> scores,
                       double* losses) const = 0;
  /// The reported metric, from the weighted mean of the rows' losses.
  virtual double metric(double mean_loss) const { return mean_loss; }

  Link link = Link::kIdentity;
  std::size_t classes = 0;    ///< 0 for regression.
  std::vector<double> start;  ///< The best constant scores.
  double unit = 1;            ///< A power of two that keeps gradients within float32's range.
  double max_step = 0;        ///< Caps a Newton step where the hessian can vanish; 0 for no cap.
};

/// The loss of this name, with its constants fitted to the training labels.
std::unique_ptr<Objective> make_objective(std::string_view name, std::size_t classes,
                                          Labels labels);

std::unique_ptr<Objective> make_rmse(Labels labels);
std::unique_ptr<Objective> make_logloss(Labels labels);
std::unique_ptr<Objective> make_multiclass(Labels labels, std::size_t classes);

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
