// The part of a fit's settings that shapes the search for splits. Fields are named as parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tabbyboost {

enum class RowSampling : std::uint8_t { kNone, kMinimalVariance, kUniform };

/// Where missing numbers go: to the side that each split finds best, or with the lowest or the
/// highest values.
enum class NanMode : std::uint8_t { kLearned, kMin, kMax };

struct SamplerSettings {
  RowSampling row_sampling = RowSampling::kNone;
  double subsample = 1;
  double bagging_temperature = 0;
  double l2_leaf_reg = 0;
};

/// The arrays that it views must outlive the grower.
struct GrowerSettings {
  std::size_t depth = 0;
  double l2_leaf_reg = 0;
  NanMode nan_mode = NanMode::kLearned;
  double rsm = 1;
  std::size_t features_per_tree = 0;
  std::span<const double> feature_weights = {};            ///< Empty if all are 1.
  std::span<const std::int8_t> monotone_constraints = {};  ///< By feature; empty if there are none.
  std::span<const std::vector<std::uint32_t>> interaction_constraints = {};
  std::size_t max_ctr_complexity = 0;
  std::size_t combinations_per_depth = 0;
  double model_size_reg = 0;
};

}  // namespace tabbyboost
