#include "boosting/training_set.h"

#include <stdexcept>
#include <string>
#include <utility>

#include "categorical/permutation.h"
#include "derived/derived_table.h"
#include "tree/sample.h"

namespace tabbyboost {
namespace {

void check_row_count(std::size_t rows) {
  if (rows <= kMaxRows) return;
  throw std::invalid_argument("a fit takes at most " + std::to_string(kMaxRows) + " rows, not " +
                              std::to_string(rows));
}

PresentRows present_rows(const LabelledTable& source) {
  if (source.labels.targets.size() != source.table->rows * source.labels.target_count ||
      (!source.labels.groups.empty() && source.labels.groups.size() != source.table->rows)) {
    throw std::invalid_argument("a table needs a target for each row");
  }
  return {source.table->rows, source.labels.weights};
}

}  // namespace

BinnedRows::BinnedRows(ThreadPool& pool, const Table& source, std::span<const double> weights,
                       std::vector<Feature> named_features, const BinningOptions& binning)
    : features(std::move(named_features)), options(binning) {
  check_row_count(source.rows);
  table = bin_table(pool, with_derived(pool, source, features),
                    PresentRows(source.rows, weights).selection(), weights, features, options);
}

TrainingSet::TrainingSet(ThreadPool& pool, BinnedRows& binned, const LabelledTable& training,
                         std::span<const LabelledTable> evaluation)
    : table(std::move(binned.table)),
      labels_(training.labels, present_rows(training).selection(), table.workers) {
  table.features = binned.features;
  for (const LabelledTable& extra : evaluation) {
    check_row_count(labels_.size() + extra.table->rows);
    const PresentRows rows = present_rows(extra);
    evaluation_rows.push_back({labels_.size(), labels_.size() + rows.selection().size()});
    if (!table.workers.is_distributed())
      append_rows(pool, with_derived(pool, *extra.table, table.features), rows.selection(), table);
    labels_.append({extra.labels, rows.selection(), table.workers});
  }
  check_row_count(table.rows);
  if (labels_.size() != table.rows) throw std::invalid_argument("other rows were binned");
}

TrainingSet TrainingSet::select(ThreadPool& pool, std::span<const RowIndex> rows,
                                std::size_t training_rows) const {
  TrainingSet copy;
  copy.table = {table.features, {}, training_rows, rows.size(), table.workers};
  select_rows(pool, table, rows, copy.table);
  copy.labels_ = {labels(), rows};
  return copy;
}

void TrainingSet::reorder(ThreadPool& pool, std::vector<RowIndex> rows) {
  for (const Range extra : evaluation_rows) {
    for (const RowIndex row : first_order(labels().slice(extra), {}))
      rows.push_back(static_cast<RowIndex>(extra.begin + row));
  }
  select_rows(pool, table, rows, table);
  labels_ = {labels(), rows};
  earlier_order_ = std::move(rows);
}

}  // namespace tabbyboost
