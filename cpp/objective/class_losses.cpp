// The losses of a classification. docs/losses.md gives their formulas.
#include <algorithm>
#include <array>
#include <cmath>

#include "objective/block_math.h"

namespace tabbyboost {
namespace {

/// The terms of a block's softmax.
struct Softmax {
  std::array<double, kObjectiveBlock> largest;
  std::array<float, kObjectiveBlock> total;

  /// Hands `use(output, odds)` each class's e^(score - largest score) on the way to their total.
  template <class Use>
  Softmax(Planes<const double> scores, std::size_t classes, std::size_t count, const Use& use) {
    std::copy_n(scores[0], count, largest.data());
    for (std::size_t output = 1; output < classes; ++output) {
      for (std::size_t row = 0; row < count; ++row) {
        largest[row] = std::max(largest[row], scores[output][row]);
      }
    }
    std::fill_n(total.data(), count, 0.0F);
    std::array<float, kObjectiveBlock> odds;
    for (std::size_t output = 0; output < classes; ++output) {
      for (std::size_t row = 0; row < count; ++row) {
        odds[row] = static_cast<float>(scores[output][row] - largest[row]);
      }
      kernels().exponentiate(odds.data(), count);
      for (std::size_t row = 0; row < count; ++row) total[row] += odds[row];
      use(output, odds.data());
    }
  }
};

class MultiClass final : public Objective {
 public:
  explicit MultiClass(LossSetup setup) {
    link = Link::kSoftmax;
    classes = setup.classes;
    constrained_outputs = 0;
    start = class_shares(setup.labels, classes);
    for (double& score : start) score = std::log(score);
    max_step = 10;
  }

  void differentiate(Labels rows, Scores scores, Planes<Derivative> derivatives) const override {
    const std::size_t count = rows.size();
    Softmax softmax(scores, classes, count, [&](std::size_t output, const float* odds) {
      for (std::size_t row = 0; row < count; ++row) derivatives[output][row] = {odds[row], 0};
    });
    for (std::size_t row = 0; row < count; ++row) softmax.total[row] = 1 / softmax.total[row];
    // Only the hessian's diagonal is used. K / (K - 1) makes its step exact for equal classes.
    const float coupling =
        static_cast<float>(classes) / static_cast<float>(std::max<std::size_t>(classes - 1, 1));
    for (std::size_t output = 0; output < classes; ++output) {
      Derivative* plane = derivatives[output];
      for (std::size_t row = 0; row < count; ++row) {
        const float probability = plane[row].gradient * softmax.total[row];
        plane[row] = {-probability, coupling * probability * std::abs(1 - probability)};
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      derivatives[static_cast<std::size_t>(rows.targets[row])][row].gradient += 1;
    }
  }

  void measure(Labels rows, Scores scores, double* losses) const override {
    Softmax softmax(scores, classes, rows.size(), [](std::size_t, const float*) {});
    kernels().take_logarithms(softmax.total.data(), rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double own = scores[static_cast<std::size_t>(rows.targets[row])][row];
      losses[row] = softmax.largest[row] - own + softmax.total[row];
    }
  }
};

/// A log loss for each output. `Answer` gives the probability that a row's target assigns to that
/// output.
template <class Answer>
class BinaryLosses : public Objective {
 public:
  void differentiate(Labels rows, Scores scores, Planes<Derivative> result) const override {
    for (std::size_t output = 0; output < outputs(); ++output) {
      const BlockFloats odds =
          block_exp(rows.size(), [own = scores[output]](std::size_t row) { return own[row]; });
      const double* targets = rows.of_target(output).targets.data();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto target = static_cast<float>(Answer{}(targets[row], output));
        const float negative = 1 / (1 + odds[row]);
        const float positive = odds[row] * negative;
        result[output][row] = {target * negative - (1 - target) * positive, positive * negative};
      }
    }
  }

  void measure(Labels rows, Scores scores, double* losses) const override {
    for (std::size_t output = 0; output < outputs(); ++output) {
      const double* own = scores[output];
      const double* targets = rows.of_target(output).targets.data();
      const BlockFloats tails =
          block_soft_tail(rows.size(), [=](std::size_t row) { return own[row]; });
      if (output == 0) std::fill_n(losses, rows.size(), 0);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        losses[row] += (own[row] + std::abs(own[row])) / 2 -
                       Answer{}(targets[row], output) * own[row] + tails[row];
      }
    }
  }
  double metric(double mean_loss) const override {
    return mean_loss / static_cast<double>(outputs());
  }

 protected:
  BinaryLosses(LossSetup setup, Link own_link, const std::vector<double>& probabilities) {
    link = own_link;
    classes = setup.classes;
    max_step = 10;
    for (const double probability : probabilities)
      start.push_back(std::log(std::max(probability, 1e-9) / std::max(1 - probability, 1e-9)));
  }
};

struct TargetItself {
  double operator()(double target, std::size_t /*output*/) const { return target; }
};

struct Logloss final : BinaryLosses<TargetItself> {
  explicit Logloss(LossSetup setup)
      : BinaryLosses(setup, Link::kSigmoid, {target_moments(setup.labels).mean}) {
    if (classes != 2)
      setup.spec.refuse("does not suit " + std::to_string(classes) + " classes; use MultiClass");
    lowest_target = 0;
    highest_target = 1;
  }
};

struct MultiLogloss final : BinaryLosses<TargetItself> {
  explicit MultiLogloss(LossSetup setup)
      : BinaryLosses(setup, Link::kSigmoidOfEach, means(setup.labels)) {
    if (outputs() < 2) setup.spec.refuse("needs a y with a column for each label");
    takes_many_targets = true;
    leaf_steps = 5;  // Splits serve all the labels, so each must get the most from its leaves.
    lowest_target = 0;
    highest_target = 1;
  }

  static std::vector<double> means(Labels labels) {
    std::vector<double> probabilities(labels.target_count);
    for (std::size_t index = 0; index < probabilities.size(); ++index)
      probabilities[index] = target_moments(labels.of_target(index)).mean;
    return probabilities;
  }
};

struct IsOwnClass {
  double operator()(double target, std::size_t output) const {
    return target == static_cast<double>(output) ? 1 : 0;
  }
};

struct OneVersusAll final : BinaryLosses<IsOwnClass> {
  explicit OneVersusAll(LossSetup setup)
      : BinaryLosses(setup, Link::kSigmoidShares, class_shares(setup.labels, setup.classes)) {
    constrained_outputs = 0;
  }
};

}  // namespace

std::span<const LossEntry> class_losses() {
  static constexpr LossEntry kLosses[] = {
      {"Logloss", make_loss<Logloss>},           {"CrossEntropy", make_loss<Logloss>},
      {"MultiClass", make_loss<MultiClass>},     {"MultiClassOneVsAll", make_loss<OneVersusAll>},
      {"MultiLogloss", make_loss<MultiLogloss>},
  };
  return kLosses;
}

}  // namespace tabbyboost
