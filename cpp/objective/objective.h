// Losses: what boosting minimises, and how well it has done.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/link.h"
#include "objective/labels.h"
#include "objective/residuals.h"
#include "objective/spec.h"
#include "objective/wild_targets.h"
#include "simd/kernels.h"
#include "support/random.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// The most rows that a row-wise loss is given at once.
inline constexpr std::size_t kObjectiveBlock = 512;

using Scores = Planes<const double>;

/// A loss is row-wise and defines `differentiate` and `measure`, or else defines the two that end
/// in `_all`. A gradient here is the loss's negative one, and a step of gradient / hessian is in
/// units of `unit_of(output)`. Where the true hessian can vanish, a loss may give a safer one.
class Objective {
 public:
  virtual ~Objective() = default;

  std::size_t outputs() const { return start.size(); }

  /// Writes the scores from before the first tree.
  void write_start(Labels labels, Planes<double> scores) const;

  /// Writes each row's derivatives, unweighted.
  virtual void differentiate(Labels /*rows*/, Scores /*scores*/,
                             Planes<Derivative> /*result*/) const {}
  /// Writes each row's loss, unweighted.
  virtual void measure(Labels /*rows*/, Scores /*scores*/, double* /*losses*/) const {}
  /// The reported metric, from the weighted mean of the rows' losses.
  virtual double metric(double mean_loss) const { return mean_loss; }

  /// Writes the derivatives of a whole table, weights included.
  virtual void differentiate_all(ThreadPool& /*pool*/, Labels /*rows*/, Scores /*scores*/,
                                 Random /*random*/, Planes<Derivative> /*result*/) const {}
  virtual double measure_all(ThreadPool& /*pool*/, Labels /*rows*/, Scores /*scores*/) const {
    return NAN;
  }

  /// With `has_exact_leaves`, the best value for a leaf. Each residual weighs its row's hessian.
  virtual double best_shift(std::size_t /*output*/, std::span<Residual> /*residuals*/) const {
    return 0;
  }

  /// The metric on a scale whose zero is a perfect fit, so that ratios of it mean something.
  virtual double shortfall(double metric, Labels /*rows*/) const { return metric; }
  virtual double unit_of(std::size_t /*output*/) const { return unit; }

  Link link = Link::kIdentity;
  std::size_t classes = 0;    ///< 0 for regression.
  std::vector<double> start;  ///< Constant scores: the best ones if `start_is_best`, or a guess.
  bool start_is_best = true;
  double unit = 1;             ///< A power of two that keeps gradients within float32's range.
  double max_step = 0;         ///< Caps a Newton step where the hessian can vanish; 0 for no cap.
  std::size_t leaf_steps = 1;  ///< The default for the most Newton steps.
  double rate_share = 1;       ///< Multiplies the default learning rate for a given tree count.
  std::optional<WildTargets> wild;  ///< Set by a robust loss, if some training targets are wild.
  double lowest_target = -HUGE_VAL;
  double highest_target = HUGE_VAL;
  bool takes_many_targets = false;
  bool is_row_wise = true;
  bool has_exact_leaves = false;
  bool needs_groups = false;
  bool needs_calling_thread = false;
  /// A monotone constraint applies to this many of the first outputs. If that is 0, it is refused.
  std::size_t constrained_outputs = ~std::size_t{0};
};

/// What a loss is made from: its settings, and the training labels for its constants.
struct LossSetup {
  Spec& spec;
  std::size_t classes;
  Labels labels;
};

struct LossEntry {
  std::string_view name;
  std::unique_ptr<Objective> (*make)(LossSetup);
  std::string_view metric = {};  ///< What a fit records, if the loss itself has no value.
};

template <class Loss>
std::unique_ptr<Objective> make_loss(LossSetup setup) {
  return std::make_unique<Loss>(setup);
}

// Each family's file ends with its list. The first of each is the default.
std::span<const LossEntry> regression_losses();
std::span<const LossEntry> class_losses();
std::span<const LossEntry> ranking_losses();

/// The loss that the spec names, or null if this task has none of that name.
std::unique_ptr<Objective> find_objective(Spec& spec, std::size_t classes, Labels labels);
/// The same, refusing an unknown name or setting.
std::unique_ptr<Objective> make_objective(std::string_view spelling, std::size_t classes,
                                          Labels labels);

/// Writes unweighted derivatives for all the rows that it is given.
using CustomDerivatives =
    std::function<void(Labels, Scores, std::size_t outputs, Planes<Derivative>)>;

/// A loss with the caller's derivatives, whose scores mean what those of `like` do.
std::unique_ptr<Objective> make_custom_objective(const Objective& like,
                                                 CustomDerivatives derivatives);

/// Multiplies each row's derivatives by its weight.
void weigh_derivatives(Labels rows, std::size_t outputs, Planes<Derivative> derivatives);

}  // namespace tabbyboost
