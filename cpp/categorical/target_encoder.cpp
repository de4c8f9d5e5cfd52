#include "categorical/target_encoder.h"

#include <algorithm>
#include <functional>

#include "categorical/ordered_sums.h"
#include "categorical/permutation.h"
#include "data/categories.h"
#include "support/thread_pool.h"

namespace tabbyboost {
namespace {

template <class Work>
void for_each_column(const Table& table, const Work& work) {
  constexpr std::size_t kRowsWorthThreads = 10000;
  const std::size_t threads = table.rows < kRowsWorthThreads ? 1 : thread_count();
  ThreadPool::run(std::min(threads, table.columns.size()), [&](ThreadPool& pool) {
    pool.for_each(table.columns.size(), [&](std::size_t column, std::size_t) {
      Buffer<CategoryId> ids(table.rows);
      work(column, ids.data());
    });
  });
}

}  // namespace

TargetEncoder TargetEncoder::fit(const Table& table, Labels labels, const EncoderOptions& options,
                                 double* encoded) {
  TargetEncoder encoder;
  encoder.features.resize(table.columns.size());
  encoder.statistics.resize(table.columns.size());
  const double prior = encoder.prior = options.prior ? *options.prior : target_moments(labels).mean;
  const auto statistic = [prior, prior_weight = options.prior_weight](CategoryTotal total) {
    return total[1] > 0 ? smoothed_mean(total, prior, prior_weight) : prior;
  };
  const Permutation order =
      first_order(labels, options.has_time ? std::nullopt : std::optional(options.seed));

  for_each_column(table, [&](std::size_t column, CategoryId* ids) {
    Feature& feature = encoder.features[column];
    feature.is_categorical = true;
    learn_categories(table.columns[column], {{0, table.rows}}, feature, ids);
    // A missing value is always a level of its own, as in the formula.
    feature.had_missing = true;
    Buffer<CategoryTotal> totals(feature.levels.id_count(), CategoryTotal{});
    double* values = encoded + column * table.rows;
    sum_in_order(order, ids, labels, std::identity{}, totals,
                 [&](std::size_t row, CategoryTotal earlier) { values[row] = statistic(earlier); });
    for (const CategoryTotal total : totals) encoder.statistics[column].push_back(statistic(total));
  });
  return encoder;
}

void TargetEncoder::transform(const Table& table, double* encoded) const {
  check_columns(table, features);
  for_each_column(table, [&](std::size_t column, CategoryId* ids) {
    CategoryReader(table.columns[column], features[column]).read({{0, table.rows}}, ids);
    for (std::size_t row = 0; row < table.rows; ++row) {
      encoded[column * table.rows + row] = statistics[column].at(ids[row]);
    }
  });
}

}  // namespace tabbyboost
