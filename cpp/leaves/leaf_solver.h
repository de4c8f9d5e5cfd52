// From the sums of derivatives in a tree's leaves to the leaves' values, for one output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/kernels.h"
#include "support/random.h"

namespace tabbyboost {

struct LeafOptions {
  double l2 = 0;
  double learning_rate = 0;
  std::size_t steps = 1;     ///< The most Newton steps.
  std::size_t min_rows = 1;  ///< A leaf with fewer takes the value of an ancestor that has enough.
  std::span<const std::int8_t> directions = {};  ///< As in monotone.h.
  double noise = 0;  ///< The deviation of what is added to the value of a leaf of hessian 1.
  Random random{0};
};

class LeafSolver {
 public:
  /// `random` is for the noise.
  void start(std::size_t leaf_count, bool is_constrained, Random random);

  /// Takes a Newton step from the sums at the present values. `rows` counts each leaf's rows, or is
  /// empty. Values stay within ±`cap`, unless that is 0.
  void step(std::span<DerivativeSum> sums, std::span<const double> rows, const LeafOptions& options,
            double cap);

  std::span<const double> values() const { return values_; }
  /// Whether the last step was too short for another to matter.
  bool has_converged() const { return has_converged_; }

 private:
  std::vector<double> values_;
  std::vector<double> last_steps_;
  std::vector<double> reach_;
  bool is_constrained_ = false;
  Random random_{0};
  bool has_converged_ = false;
};

}  // namespace tabbyboost
