#include "boosting/training_set.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "predict/evaluator.h"
#include "tree/sample.h"

namespace tabbyboost {
namespace {

void check(const LabelledTable& source, std::span<const Feature> features) {
  check_columns(*source.table, features);
  const std::size_t rows = source.table->rows;
  if (rows == 0 || source.targets.size() != rows || (!source.weights.empty() && source.weights.size() != rows)) {
    throw std::invalid_argument("a table needs rows, and a target and a weight for each");
  }
}

}  // namespace

TrainingSet::TrainingSet(Team& team, const LabelledTable& training, std::span<const LabelledTable> evaluation,
                         std::span<Feature> features, const Options& options) {
  check(training, features);
  std::size_t all_rows = training.table->rows;
  bool with_weights = !training.weights.empty();
  std::vector<const Table*> evaluation_tables;
  for (const LabelledTable& extra : evaluation) {
    check(extra, features);
    evaluation_tables.push_back(extra.table);
    all_rows += extra.table->rows;
    with_weights |= !extra.weights.empty();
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
  append_labels(training, rows, with_weights);
  for (const LabelledTable& extra : evaluation) {
    evaluation_rows.push_back({targets_.size(), targets_.size() + extra.table->rows});
    append_labels(extra, {{0, extra.table->rows}}, with_weights);
  }
}

void TrainingSet::append_labels(const LabelledTable& source, RowSelection rows, bool with_weights) {
  for (std::size_t i = 0; i < rows.size(); ++i) targets_.push_back(source.targets[rows[i]]);
  if (!with_weights) return;
  weights_.resize(targets_.size(), 1);
  if (source.weights.empty()) return;
  const double largest = std::ranges::max(source.weights);
  double total = 0;
  for (const double weight : source.weights) total += weight / largest;
  const double scale = static_cast<double>(rows.size()) / total;
  const std::span added = std::span(weights_).last(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    added[i] = static_cast<float>(source.weights[rows[i]] / largest * scale);
  }
}

void TrainingSet::reorder(Team& team, std::span<const RowIndex> order) {
  reorder_rows(team, table, order);
  reorder_buffer<double>(targets_, order);
  reorder_buffer<float>(weights_, order);
}

}  // namespace tabbyboost
