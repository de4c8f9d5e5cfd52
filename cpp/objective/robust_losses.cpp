// The losses of quantiles, and others that outliers sway little. docs/losses.md gives their
// formulas.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <sstream>

#include "data/parse_number.h"
#include "objective/block_math.h"
#include "objective/residual_loss.h"

namespace tabbyboost {
namespace {

/// What this file's losses share: exact leaf values, and a guard against wild targets.
class ExactLoss : public ResidualLoss {
 public:
  /// Wild rows add a huge constant that would hide all gains, so they count as if they were tamed.
  /// If the trees learn them after all, that constant is too much to take off, and the metric is
  /// scaled down by as much as taming shrinks their loss.
  double shortfall(double value, Labels rows) const override {
    if (!wild) return value;
    std::vector<double> scores;
    const auto loss_of = [&](double target, double score) {
      scores.assign(outputs(), score);
      double loss = 0;
      measure({.targets = {&target, 1}}, {scores.data(), 1}, &loss);
      return loss;
    };
    double excess = 0;
    double tamed = 0;
    double weight = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      weight += rows.weight(row);
      const double target = rows.targets[row];
      if (!wild->is_wild(target)) continue;
      excess += rows.weight(row) * loss_of(target, wild->tame(target));
      tamed += rows.weight(row) * loss_of(wild->tame(target), wild->median());
    }
    if (excess == 0) return value;
    return std::max(value - metric(excess / weight), value * (tamed / (tamed + excess)));
  }

 protected:
  explicit ExactLoss(Labels labels) : ResidualLoss(labels, WildTargets::find(labels)) {
    has_exact_leaves = true;
    start_is_best = false;
  }
};

/// The pinball loss, for one quantile or for several.
class Pinball : public ExactLoss {
 public:
  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    for (std::size_t output = 0; output < outputs(); ++output) {
      const auto alpha = static_cast<float>(alphas_[output]);
      each_residual(rows, scores, output, [alpha, own = result[output]](std::size_t row, double r) {
        const auto narrow = static_cast<float>(r);
        own[row] = {(narrow > 0 ? alpha : 0) - (narrow < 0 ? 1 - alpha : 0), 1};
      });
    }
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    const auto loss = [](double r, double alpha) { return std::max(alpha * r, (alpha - 1) * r); };
    if (outputs() == 1) {
      return each_residual(rows, scores, 0, [&, alpha = alphas_[0]](std::size_t row, double r) {
        losses[row] = loss(r, alpha);
      });
    }
    std::vector<double> quantiles(outputs());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t output = 0; output < outputs(); ++output)
        quantiles[output] = scores[output][row];
      if (!std::ranges::is_sorted(quantiles)) apply_link(link, outputs(), quantiles.data());
      losses[row] = 0;
      for (std::size_t output = 0; output < outputs(); ++output) {
        losses[row] += loss((rows.targets[row] - quantiles[output]) / unit, alphas_[output]);
      }
    }
  }
  double metric(double mean_loss) const override {
    return unit * mean_loss / static_cast<double>(outputs());
  }
  double best_shift(std::size_t output, std::span<Residual> residuals) const override {
    return weighted_quantile(residuals, alphas_[output]);
  }

 protected:
  Pinball(Labels labels, std::vector<double> alphas)
      : ExactLoss(labels), alphas_(std::move(alphas)) {
    start.assign(alphas_.size(), start.front());
  }

 private:
  std::vector<double> alphas_;
};

struct Quantile final : Pinball {
  explicit Quantile(LossSetup setup)
      : Pinball(setup.labels, {setup.spec.take_number("alpha", 0.5, 0, 1)}) {}
};

struct MultiQuantile final : Pinball {
  explicit MultiQuantile(LossSetup setup) : Pinball(setup.labels, take_alphas(setup.spec)) {
    link = Link::kSorted;
  }

  static std::vector<double> take_alphas(Spec& spec) {
    std::istringstream list(spec.take("alpha").value_or(""));
    std::vector<double> alphas;
    for (std::string item; std::getline(list, item, ',');)
      alphas.push_back(parse_finite(item).value_or(0));
    if (alphas.size() < 2 || alphas.front() <= 0 || alphas.back() >= 1 ||
        std::ranges::adjacent_find(alphas, std::greater_equal{}) != alphas.end()) {
      spec.refuse("needs two or more ascending quantiles between 0 and 1, as in alpha=0.1,0.5,0.9");
    }
    return alphas;
  }
};

struct AbsoluteError : Pinball {
  explicit AbsoluteError(LossSetup setup) : Pinball(setup.labels, {0.5}) {}
  double metric(double mean_loss) const override { return 2 * unit * mean_loss; }
};

/// The absolute error over max(1, |target|).
class RelativeError final : public AbsoluteError {
 public:
  explicit RelativeError(LossSetup setup) : AbsoluteError(setup) {
    double sum = 0;
    for (std::size_t row = 0; row < setup.labels.size(); ++row)
      sum += setup.labels.weight(row) * share(setup.labels, row);
    typical_share_ = sum / static_cast<double>(setup.labels.size());
  }

  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    AbsoluteError::differentiate(rows, scores, result);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double weight = share(rows, row) / typical_share_;
      result[0][row] = derivative(result[0][row].gradient * weight, weight);
    }
  }
  void measure(Labels rows, Scores scores, double* losses) const override {
    AbsoluteError::measure(rows, scores, losses);
    for (std::size_t row = 0; row < rows.size(); ++row) losses[row] *= share(rows, row);
  }

 private:
  static double share(Labels rows, std::size_t row) {
    return 1 / std::max(1.0, std::abs(rows.targets[row]));
  }
  double typical_share_;
};

/// Squared within about `width` of the target, and absolute beyond. `Pull` gives the loss's slope,
/// from -1 to 1, for a block of residuals in widths.
template <class Pull>
class RobustLoss : public ExactLoss {
 public:
  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    BlockFloats pulls;
    each_residual(rows, scores, 0, [&](std::size_t row, double r) { pulls[row] = in_widths(r); });
    Pull{}(pulls, rows.size());
    // The gradient is kept near 1 in size, whether the width is far below the unit or above it.
    const auto scale = static_cast<float>(std::max(width_, 1.0));
    for (std::size_t row = 0; row < rows.size(); ++row) result[0][row] = {pulls[row] * scale, 1};
  }

  /// From the median, a few steps of reweighted least squares, none of which can overshoot.
  double best_shift(std::size_t /*output*/, std::span<Residual> residuals) const override {
    double shift = weighted_quantile(residuals, 0.5);
    for (int step = 0; step < 3; ++step) {
      double pull = 0;
      double stiffness = 0;
      for (std::size_t block = 0; block < ceil_div(residuals.size(), kObjectiveBlock); ++block) {
        const Range rows = nth_block(block, kObjectiveBlock, residuals.size());
        const Residual* own = &residuals[rows.begin];
        BlockFloats distances;
        for (std::size_t i = 0; i < rows.size(); ++i)
          distances[i] = in_widths(own[i].value - shift);
        BlockFloats pulls;
        std::copy_n(distances.begin(), rows.size(), pulls.begin());
        Pull{}(pulls, rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
          distances[i] =
              own[i].weight * (std::abs(distances[i]) > 1e-6F ? pulls[i] / distances[i] : 1);
        }
        pull += sum_in_lanes(rows.size(), [&](std::size_t i) { return own[i].weight * pulls[i]; });
        stiffness += sum_in_lanes(rows.size(), [&](std::size_t i) { return distances[i]; });
      }
      if (stiffness > 0) shift += width_ * pull / stiffness;
    }
    return shift;
  }

 protected:
  RobustLoss(Labels labels, double width)
      : ExactLoss(labels), width_(std::clamp(width / unit, 1e-15, 1e15)) {}

 private:
  float in_widths(double residual) const { return static_cast<float>(residual * (1 / width_)); }
  double width_;
};

struct ClippedPull {
  void operator()(BlockFloats& values, std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) values[i] = std::min(std::max(values[i], -1.0F), 1.0F);
  }
};

class Huber final : public RobustLoss<ClippedPull> {
 public:
  explicit Huber(LossSetup setup)
      : Huber(setup.labels, setup.spec.take_number("delta", {}, 0, HUGE_VAL)) {}

  void measure(Labels rows, Scores scores, double* losses) const override {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double error = std::abs(rows.targets[row] - scores[0][row]);
      losses[row] = std::min(error, delta_) * (error - std::min(error, delta_) / 2);
    }
  }

 private:
  Huber(Labels labels, double delta) : RobustLoss(labels, delta), delta_(delta) {}
  double delta_;
};

struct TanhPull {
  void operator()(BlockFloats& values, std::size_t count) const {
    const BlockFloats powers = block_exp(count, [&](std::size_t i) { return 2 * values[i]; });
    for (std::size_t i = 0; i < count; ++i) {
      const float x = values[i];  // Near 0, the ratio would lose its digits.
      values[i] = std::abs(x) < 0.05F ? x - x * x * x / 3 : (powers[i] - 1) / (powers[i] + 1);
    }
  }
};

struct LogCosh final : RobustLoss<TanhPull> {
  explicit LogCosh(LossSetup setup) : RobustLoss(setup.labels, 1) {}

  void measure(Labels rows, Scores scores, double* losses) const override {
    const auto error = [&](std::size_t row) {
      return std::abs(rows.targets[row] - scores[0][row]);
    };
    const BlockFloats tails =
        block_soft_tail(rows.size(), [&](std::size_t row) { return 2 * error(row); });
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double square = error(row) * error(row);
      losses[row] = square < 0.01 ? square / 2 - square * square / 12
                                  : error(row) + tails[row] - std::numbers::ln2;
    }
  }
};

}  // namespace

std::span<const LossEntry> robust_losses() {
  static constexpr LossEntry kLosses[] = {
      {"MAE", make_loss<AbsoluteError>}, {"MAPE", make_loss<RelativeError>},
      {"Quantile", make_loss<Quantile>}, {"MultiQuantile", make_loss<MultiQuantile>},
      {"Huber", make_loss<Huber>},       {"LogCosh", make_loss<LogCosh>},
  };
  return kLosses;
}

}  // namespace tabbyboost
