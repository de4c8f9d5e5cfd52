// The losses of a regression whose leaves take Newton steps. docs/losses.md gives their formulas.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "objective/block_math.h"
#include "objective/residual_loss.h"

namespace tabbyboost {
namespace {

template <bool kManyTargets>
class SquaredError final : public ResidualLoss {
 public:
  explicit SquaredError(LossSetup setup) : ResidualLoss(setup.labels) {
    takes_many_targets = kManyTargets;
  }

  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    for (std::size_t output = 0; output < outputs(); ++output) {
      each_residual(rows, scores, output, [own = result[output]](std::size_t row, double r) {
        own[row] = derivative(r, 1);
      });
    }
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    each_residual(rows, scores, 0, [=](std::size_t row, double r) { losses[row] = r * r; });
    for (std::size_t output = 1; output < outputs(); ++output) {
      each_residual(rows, scores, output, [=](std::size_t row, double r) { losses[row] += r * r; });
    }
  }
  double metric(double mean_loss) const override { return unit * std::sqrt(mean_loss); }
};

class Expectile final : public ResidualLoss {
 public:
  explicit Expectile(LossSetup setup)
      : ResidualLoss(setup.labels), alpha_(setup.spec.take_number("alpha", 0.5, 0, 1)) {
    start_is_best = false;
  }

  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    each_residual(rows, scores, 0, [&](std::size_t row, double r) {
      result[0][row] = derivative(2 * side(r) * r, 2 * side(r));
    });
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    each_residual(rows, scores, 0,
                  [&](std::size_t row, double r) { losses[row] = side(r) * r * r; });
  }
  double metric(double mean_loss) const override { return unit * unit * mean_loss; }

 private:
  double side(double residual) const { return residual > 0 ? alpha_ : 1 - alpha_; }
  double alpha_;
};

/// A normal likelihood. The outputs are its mean and the logarithm of its deviation.
class NormalLikelihood final : public ResidualLoss {
 public:
  explicit NormalLikelihood(LossSetup setup)
      : ResidualLoss(setup.labels), log_unit_(std::log(unit)) {
    if (unit < 1e-30 || unit > 1e30) setup.spec.refuse("needs targets that vary by 1e-30 to 1e30");
    const double deviation = target_moments(setup.labels).deviation;
    start = {start.front(), deviation > 0 ? std::log(deviation) : log_unit_ - 10};
    link = Link::kMeanAndVariance;
    max_step = 4;
    constrained_outputs = 1;
  }

  /// The hessians are the expected ones, which do not depend on the target.
  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    const BlockFloats precision = precisions(rows, scores);
    each_residual(rows, scores, 0, [&](std::size_t row, double r) {
      result[0][row] = derivative(r * precision[row], precision[row]);
      result[1][row] = derivative(std::min(r * r * precision[row], 1e6) - 1, 2);
    });
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    const BlockFloats precision = precisions(rows, scores);
    const double constant = std::log(2 * std::numbers::pi) / 2;
    each_residual(rows, scores, 0, [&](std::size_t row, double r) {
      losses[row] = constant + scores[1][row] + r * r * precision[row] / 2;
    });
  }
  double shortfall(double metric, Labels /*rows*/) const override {
    return std::exp(metric - log_unit_);
  }
  double unit_of(std::size_t output) const override { return output == 0 ? unit : 1; }

 private:
  BlockFloats precisions(Labels rows, Scores scores) const {
    return block_exp(rows.size(), [&](std::size_t row) {
      return std::min(2 * (log_unit_ - scores[1][row]), 25.0);
    });
  }
  double log_unit_;
};

/// Tweedie's likelihood, of which Poisson's has the power 1. The score is the mean's logarithm.
class Tweedie : public Objective {
 public:
  explicit Tweedie(LossSetup setup)
      : Tweedie(setup, setup.spec.take_number("variance_power", {}, 1, 2)) {}

  /// The hessian is at least the expected one. The true one of a target of 0 is only 2 - p times
  /// that, so leaves of zeros would fall much faster than others rise.
  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    const auto fall = static_cast<float>(power_ - 1);
    const auto scale = static_cast<float>(scale_);
    each_term(rows, scores, [&](std::size_t row, float observed, float expected) {
      result[0][row] = {scale * (observed - expected),
                        scale * std::max(fall * observed + (1 - fall) * expected, expected)};
    });
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    const double size = std::pow(mean_, 2 - power_);
    each_term(rows, scores, [&](std::size_t row, double observed, double expected) {
      losses[row] = size * (expected / (2 - power_) +
                            (power_ == 1 ? -observed * scores[0][row] : observed / (power_ - 1)));
    });
  }
  /// Half the deviance.
  double shortfall(double metric, Labels rows) const override {
    double perfect = 0;
    double total = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double y = rows.targets[row];
      total += rows.weight(row);
      if (y <= 0) continue;
      perfect += rows.weight(row) * (power_ == 1
                                         ? y - y * std::log(y)
                                         : std::pow(y, 2 - power_) / ((2 - power_) * (power_ - 1)));
    }
    return metric - rows.workers.ratio_of_totals(perfect, total);
  }

 protected:
  Tweedie(LossSetup setup, double power) : power_(power), mean_(target_moments(setup.labels).mean) {
    if (!(mean_ > 0)) mean_ = 1e-9;
    // Rows tell as much as the events that they hold. Poisson's targets count those, and amounts
    // show only whether there were any. Where events are few, noise is soon fitted, so both the
    // derivatives and the default rate are scaled down.
    constexpr double kLeastEvents = 1e-3;  // Keeps a table of zeros from scaling them to nothing.
    const double events = std::max(power == 1 ? mean_ : positive_share(setup.labels), kLeastEvents);
    scale_ = std::min(events, 1.0);
    rate_share = events / (1 + events);
    start = {std::log(mean_)};
    link = Link::kExponent;
    lowest_target = 0;
    max_step = 3;
  }

 private:
  static double positive_share(Labels labels) {
    double positive = 0;
    double total = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      positive += labels.targets[row] > 0 ? labels.weight(row) : 0;
      total += labels.weight(row);
    }
    return labels.workers.ratio_of_totals(positive, total);
  }

  /// Calls `work(row, y·μ^(1-p), μ^(2-p))`, with y and μ in units of the targets' mean.
  template <class Work>
  void each_term(Labels rows, Scores scores, const Work& work) const {
    const auto powers = [&, log_mean = std::log(mean_)](double exponent) {
      return block_exp(rows.size(),
                       [&](std::size_t row) { return exponent * (scores[0][row] - log_mean); });
    };
    const BlockFloats expected = powers(2 - power_);
    BlockFloats observed;
    if (power_ == 1) {
      observed.fill(1);
    } else {
      observed = powers(1 - power_);
    }
    const double per_mean = 1 / mean_;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      work(row, static_cast<float>(rows.targets[row] * per_mean) * observed[row], expected[row]);
    }
  }

  double power_;
  double mean_;
  double scale_;
};

struct Poisson final : Tweedie {
  explicit Poisson(LossSetup setup) : Tweedie(setup, 1) {}
};

}  // namespace

std::span<const LossEntry> regression_losses() {
  static const std::vector<LossEntry> all = [] {
    std::vector<LossEntry> losses = {
        {"RMSE", make_loss<SquaredError<false>>},
        {"Expectile", make_loss<Expectile>},
        {"Poisson", make_loss<Poisson>},
        {"Tweedie", make_loss<Tweedie>},
        {"MultiRMSE", make_loss<SquaredError<true>>},
        {"RMSEWithUncertainty", make_loss<NormalLikelihood>},
    };
    for (const LossEntry& entry : robust_losses()) losses.push_back(entry);
    return losses;
  }();
  return all;
}

}  // namespace tabbyboost
