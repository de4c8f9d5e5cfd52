#include "derived/derived_table.h"

#include <memory>
#include <utility>

#include "derived/operations.h"
#include "derived/scorer.h"

namespace tabbyboost {
namespace {

Column computed_column(const Table& table, std::span<const Feature> inputs,
                       const Feature& derived) {
  const Column& first = table.columns[derived.derivation.inputs.front()];
  const Column& last = table.columns[derived.derivation.inputs.back()];
  Column column;
  column.compute = [inputs, &derived, &first, &last](std::size_t row) {
    const Cell cell = cell_at(first, row);
    return derive(inputs, derived, cell, &last == &first ? cell : cell_at(last, row));
  };
  return column;
}

}  // namespace

Column float_column(Buffer<float> values) {
  const auto owner = std::make_shared<const Buffer<float>>(std::move(values));
  Column column;
  column.type = ValueType::kFloat32;
  column.data = owner->data();
  column.stride = sizeof(float);
  column.owner = owner;
  return column;
}

std::vector<Column> score_column(ThreadPool& pool, const Column& source, std::size_t rows,
                                 std::span<const Feature> run) {
  constexpr std::size_t kBlockRows = 256;
  std::vector<Buffer<float>> values(run.size());
  for (Buffer<float>& own : values) own.resize(rows);
  std::vector<ScoreReader> readers(pool.size());
  pool.for_each(ceil_div(rows, kBlockRows), [&](std::size_t block, std::size_t thread_index) {
    const Range own = nth_block(block, kBlockRows, rows);
    ScoreReader reader = std::move(readers[thread_index]);  // Neighbours would share cache lines.
    for (std::size_t row = own.begin; row < own.end; ++row) {
      reader.read(*run.front().derivation.scorer, cell_at(source, row));
      for (std::size_t index = 0; index < run.size(); ++index)
        values[index][row] = reader.value(run[index].derivation);
    }
    readers[thread_index] = std::move(reader);
  });
  std::vector<Column> columns;
  columns.reserve(values.size());
  for (Buffer<float>& own : values) columns.push_back(float_column(std::move(own)));
  return columns;
}

Table with_derived(ThreadPool& pool, const Table& table, std::span<const Feature> features) {
  const std::span inputs = inputs_of(features);
  Table result = table;
  if (table.columns.size() != inputs.size()) return result;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (!inputs[index].has_own_values()) result.columns[index] = {};
  }
  while (result.columns.size() < features.size()) {
    const std::span run = first_run(features.subspan(result.columns.size()));
    const Derivation& how = run.front().derivation;
    if (!how.scorer) {
      result.columns.push_back(computed_column(table, inputs, run.front()));
      continue;
    }
    for (Column& column : score_column(pool, table.columns[how.inputs.front()], table.rows, run))
      result.columns.push_back(std::move(column));
  }
  return result;
}

}  // namespace tabbyboost
