// The settings of a fit. The Python package documents and validates them.
//
// CMake binds every field of `Options` and `Plan` to Python under its own name, which is that of
// its parameter. So declare each on a line of its own, as `Type name;` or `Type name = value;`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/feature.h"
#include "tree/settings.h"

namespace tabbyboost {

enum class Effort : std::uint8_t { kFast, kUsual, kBest };

/// What the caller asks for. An empty setting is chosen from the data.
struct Options {
  std::string loss_function;
  std::optional<std::size_t> iterations;
  std::optional<double> learning_rate;
  Effort effort = Effort::kUsual;
  double weight = 1;  ///< As a member of a blend.
  std::optional<std::vector<Formula>> derived_features;
  std::optional<std::size_t> depth;
  std::optional<double> l2_leaf_reg;
  std::optional<std::size_t> leaf_estimation_iterations;
  std::size_t min_data_in_leaf = 1;
  NanMode nan_mode = NanMode::kLearned;
  double random_strength = 0;
  std::uint64_t random_state = 0;
  std::optional<bool> ordered;
  bool has_time = false;
  std::optional<bool> group_copies;
  /// Whether the groups are only rows of one time, or copies, and not the caller's. Such rows never
  /// see each other's labels, but they are sampled one by one, and make no query to rank.
  bool groups_are_implicit = false;
  bool trusts_random_rows = false;  ///< Whether the pilot goes without its guard.
  std::optional<std::size_t> permutation_count;
  std::optional<std::vector<std::uint32_t>> smoothed_dates;

  double bagging_temperature = 0;
  RowSampling row_sampling = RowSampling::kNone;
  std::optional<double> subsample;
  double rsm = 1;
  std::optional<std::size_t> features_per_tree;
  std::optional<std::size_t> border_step;
  std::vector<double> feature_weights;  ///< Empty if all are 1.

  std::vector<std::int8_t> monotone_constraints;  ///< By feature; empty if there are none.
  /// If there are any, a tree uses features of one set alone, or else a single feature.
  std::vector<std::vector<std::uint32_t>> interaction_constraints;
  bool posterior_sampling = false;
  bool boost_from_average = true;

  std::size_t max_ctr_complexity = 0;
  double model_size_reg = 0;
  std::optional<std::size_t> used_ram_limit;

  std::optional<std::size_t> early_stopping_rounds;
  bool use_best_model = false;
  std::size_t metric_period = 1;
  std::optional<double> time_limit;  ///< In seconds, as is the next.
  double snapshot_interval = 0;

  // The init model's tree count and the sum of its learning rates. Random streams and the noise on
  // split scores go on from there, as they would have in one longer fit.
  std::size_t init_model_trees = 0;
  double init_model_rate_sum = 0;

  std::size_t thread_count = 0;  ///< 0 lets the machine decide.

  /// Whether the fit has members that it finds by itself, unless the caller lists some.
  bool wants_blend() const {
    return effort == Effort::kBest ||
           (effort == Effort::kUsual && !iterations && !posterior_sampling);
  }
  std::optional<std::uint64_t> shuffle_seed() const {
    return has_time ? std::nullopt : std::optional(random_state);
  }
};

/// For one booster, the values of the settings that may be chosen from the data.
struct Plan {
  double weight = 1;
  std::size_t iterations = 0;
  double learning_rate = 0;
  std::vector<Formula> derived_features = {};
  std::size_t depth = 0;
  double l2_leaf_reg = 0;
  std::uint64_t random_state = 0;
  bool ordered = false;
  bool group_copies = false;
  std::vector<std::uint32_t> smoothed_dates = {};
  std::size_t leaf_estimation_iterations = 1;
  std::size_t permutation_count = 0;
  double subsample = 1;
  std::size_t features_per_tree = 0;
  std::size_t border_step = 1;
  std::size_t used_ram_limit = 0;
  std::size_t combinations_per_depth = 0;
  bool has_statistics = false;

  bool is_permuted() const { return ordered || has_statistics; }
};

}  // namespace tabbyboost
