// The settings of a fit. src/tabbyboost/_parameters.py documents and validates them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace tabbyboost {

enum class RowSampling : std::uint8_t { kNone, kMinimalVariance, kUniform };

/// What the caller asks for. An empty setting is chosen from the data.
struct Options {
  std::string loss_function;
  std::optional<std::size_t> iterations;
  std::optional<double> learning_rate;
  std::size_t depth = 0;
  double l2_leaf_reg = 0;
  std::size_t border_count = 0;
  double random_strength = 0;
  std::uint64_t seed = 0;
  std::optional<bool> ordered;
  bool has_time = false;
  std::optional<std::size_t> permutation_count;

  std::optional<double> bagging_temperature;
  RowSampling row_sampling = RowSampling::kNone;
  std::optional<double> subsample;
  double rsm = 1;

  std::size_t one_hot_max_size = 0;
  std::size_t max_ctr_complexity = 0;
  double model_size_reg = 0;
  std::optional<std::size_t> used_ram_limit;

  std::optional<std::size_t> early_stopping_rounds;
  bool use_best_model = false;
  std::size_t thread_count = 0;  ///< 0 lets the machine decide.
};

/// The values of the settings that may be chosen from the data.
struct Plan {
  std::size_t iterations = 0;
  double learning_rate = 0;
  bool ordered = false;
  std::size_t permutation_count = 0;
  double bagging_temperature = 0;
  double subsample = 1;
  std::size_t used_ram_limit = 0;
  std::size_t combinations_per_level = 0;
};

}  // namespace tabbyboost
