#include "boosting/defaults.h"

#include <algorithm>
#include <cmath>

#include "support/tune.h"

namespace tabbyboost {

bool has_statistics(const BinnedTable& table) {
  return std::ranges::any_of(table.columns, [](const BinnedColumn& column) {
    return !column.ids.empty();
  });
}

bool is_ordered(const Options& options, const BinnedTable& /*table*/, const Objective& /*objective*/) {
  return options.ordered.value_or(false);
}

Plan make_plan(const Options& options, const BinnedTable& table, const Objective& objective) {
  const auto rows = static_cast<double>(table.training_rows);
  Plan plan;
  plan.iterations = options.iterations.value_or(500);
  const double rate = 0.045 * std::pow(rows / 20000, 0.3) *
                      std::pow(1000 / static_cast<double>(plan.iterations), 0.85);
  plan.learning_rate = options.learning_rate.value_or(std::clamp(rate * (objective.outputs() > 1 ? 2 : 1), 0.01, 0.5));
  plan.depth = options.depth.value_or(6);
  plan.l2_leaf_reg = options.l2_leaf_reg.value_or(3);
  plan.bagging_temperature = options.bagging_temperature.value_or(0);
  plan.ordered = is_ordered(options, table, objective);
  const bool is_permuted = (plan.ordered || has_statistics(table)) && !options.has_time;
  plan.permutation_count = is_permuted ? options.permutation_count.value_or(4) : 1;
  if (options.row_sampling != RowSampling::kNone) {
    plan.subsample = options.subsample.value_or(std::clamp(std::pow(TUNE(SUBN, 2000) / rows, TUNE(SUBP, 0.25)), 0.15, TUNE(SUBMAX, 0.6)));
  }
  plan.used_ram_limit = options.used_ram_limit.value_or(std::clamp<std::size_t>(table.rows * TUNE(CACHE, 2000), 8 << 20, 256 << 20));
  return plan;
}

}  // namespace tabbyboost
