// Losses: what boosting minimises, and how well it has done.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/link.h"
#include "objective/labels.h"
#include "objective/spec.h"
#include "simd/kernels.h"

namespace tabbyboost {

/// The most rows that an objective is given at once.
inline constexpr std::size_t kObjectiveBlock = 512;

class Objective {
 public:
  virtual ~Objective() = default;

  std::size_t outputs() const { return start.size(); }

  /// Writes the scores from before the first tree.
  void write_start(Labels labels, Planes<double> scores) const;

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

/// The same, or null if there is none of this name.
std::unique_ptr<Objective> find_objective(Spec& spec, std::size_t classes, Labels labels);

std::unique_ptr<Objective> make_rmse(Labels labels);
std::unique_ptr<Objective> make_logloss(Labels labels);
std::unique_ptr<Objective> make_multiclass(Labels labels, std::size_t classes);

}  // namespace tabbyboost
