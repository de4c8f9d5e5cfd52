// The log loss of a softmax over many classes.
#include <algorithm>
#include <array>
#include <cmath>

#include "objective/objective.h"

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
  MultiClass(Labels labels, std::size_t class_count) {
    link = Link::kSoftmax;
    classes = class_count;
    start = class_shares(labels, classes);
    for (double& score : start) score = std::log(score);
    max_step = 10;
  }

  void differentiate(std::span<const double> targets, Planes<const double> scores,
                     Planes<Derivative> derivatives) const override {
    const std::size_t count = targets.size();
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
        const float chance = plane[row].gradient * softmax.total[row];
        plane[row] = {-chance, coupling * chance * std::abs(1 - chance)};
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      derivatives[static_cast<std::size_t>(targets[row])][row].gradient += 1;
    }
  }

  void measure(std::span<const double> targets, Planes<const double> scores,
               double* losses) const override {
    Softmax softmax(scores, classes, targets.size(), [](std::size_t, const float*) {});
    kernels().take_logarithms(softmax.total.data(), targets.size());
    for (std::size_t row = 0; row < targets.size(); ++row) {
      const double own = scores[static_cast<std::size_t>(targets[row])][row];
      losses[row] = softmax.largest[row] - own + softmax.total[row];
    }
  }
};

}  // namespace

std::unique_ptr<Objective> make_multiclass(Labels labels, std::size_t classes) {
  return std::make_unique<MultiClass>(labels, classes);
}

}  // namespace tabbyboost
