#include "boosting/training_set.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "categorical/permutation.h"
#include "tree/sample.h"

namespace tabbyboost {
namespace {

void check(const LabelledTable& source, std::span<const Feature> features) {
  check_columns(*source.table, features);
  const std::size_t rows = source.table->rows;
  if (rows == 0 || source.targets.size() != rows ||
      (!source.weights.empty() && source.weights.size() != rows)) {
    throw std::invalid_argument("a table needs rows, and a target and a weight for each");
  }
}

}  // namespace

TrainingSet::TrainingSet(Team& team, const LabelledTable& training,
                         std::span<const LabelledTable> evaluation, std::span<Feature> features,
                         const Options& options) {
  check(training, features);
  std::size_t all_rows = training.table->rows;
  std::vector<const Table*> evaluation_tables;
  for (const LabelledTable& extra : evaluation) {
    check(extra, features);
    evaluation_tables.push_back(extra.table);
    all_rows += extra.table->rows;
  }
  if (all_rows > kMaxRows) {
    throw std::invalid_argument("a fit takes at most " + std::to_string(kMaxRows) + " rows, not " +
                                std::to_string(all_rows));
  }

  RowSelection rows{{0, training.table->rows}};
  std::vector<RowIndex> present;
  if (std::ranges::count(training.weights, 0) > 0) {
    for (RowIndex row = 0; row < training.weights.size(); ++row) {
      if (training.weights[row] > 0) present.push_back(row);
    }
    rows = {{0, present.size()}, present.data()};
  }
  table = bin_tables(team, *training.table, rows, evaluation_tables, features,
                     {options.border_count, options.one_hot_max_size, options.seed});

  targets_.reserve(table.rows);
  append_labels(training, rows);
  for (const LabelledTable& extra : evaluation) {
    evaluation_rows.push_back({targets_.size(), targets_.size() + extra.table->rows});
    append_labels(extra, {{0, extra.table->rows}});
  }
}

void TrainingSet::append_labels(const LabelledTable& source, RowSelection rows) {
  const std::size_t first = targets_.size();
  for (std::size_t i = 0; i < rows.size(); ++i) targets_.push_back(source.targets[rows[i]]);
  if (source.weights.empty()) return;
  const Range added{first, targets_.size()};
  if (rows.list == nullptr) return set_weights(added, source.weights);
  std::vector<double> listed(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) listed[i] = source.weights[rows[i]];
  set_weights(added, listed);
}

void TrainingSet::set_weights(Range rows, std::span<const double> weights) {
  weights_.resize(table.rows, 1);
  const double largest = std::ranges::max(weights);
  double total = 0;
  for (const double weight : weights) total += weight / largest;
  const double scale = static_cast<double>(rows.size()) / total;
  std::ranges::transform(weights, &weights_[rows.begin], [&](double weight) {
    return static_cast<float>(weight / largest * scale);
  });
}

TrainingSet TrainingSet::select(Team& team, std::span<const RowIndex> rows,
                                std::size_t training_rows) const {
  TrainingSet copy;
  copy.table = {table.features, std::vector<BinnedColumn>(table.columns.size()), training_rows,
                rows.size()};
  team.for_each(table.columns.size(), [&](std::size_t index, std::size_t) {
    copy.table.columns[index] = select_rows(table.columns[index], rows);
  });
  copy.targets_ = gather<double>(targets_, rows);
  copy.weights_ = gather<float>(weights_, rows);
  return copy;
}

void TrainingSet::shuffle_training_rows(Team& team, Random random) {
  Permutation rows = identity_permutation(table.rows);
  random.shuffle(std::span(rows).first(table.training_rows));
  // Column by column, so that the table is never held twice.
  team.for_each(table.columns.size(), [&](std::size_t index, std::size_t) {
    table.columns[index] = select_rows(table.columns[index], rows);
  });
  targets_ = gather<double>(targets_, rows);
  weights_ = gather<float>(weights_, rows);
}

}  // namespace tabbyboost
