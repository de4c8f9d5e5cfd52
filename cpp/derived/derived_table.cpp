#include "derived/derived_table.h"

#include <array>
#include <memory>
#include <utility>

#include "data/categories.h"
#include "data/sentinels.h"
#include "derived/formulas.h"
#include "derived/operations.h"
#include "derived/scorer.h"

namespace tabbyboost {
namespace {

Column computed_column(const Table& table, std::span<const Feature> inputs,
                       const Feature& derived) {
  const Column& first = table.columns[derived.derivation.inputs.front()];
  const Column& last = table.columns[derived.derivation.inputs.back()];
  Column column;
  column.compute = [inputs, &derived, &first, &last](RowSelection rows, double* numbers) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Cell cell = cell_at(first, rows[i]);
      numbers[i] = derive(inputs, derived, cell, &last == &first ? cell : cell_at(last, rows[i]));
    }
  };
  return column;
}

template <class Value>
Column owning_column(Buffer<Value> values, ValueType type) {
  const auto owner = std::make_shared<const Buffer<Value>>(std::move(values));
  Column column;
  column.type = type;
  column.data = owner->data();
  column.stride = sizeof(Value);
  column.owner = owner;
  return column;
}

Column id_column(ThreadPool& pool, const Column& source, std::size_t rows, const Feature& input) {
  Buffer<CategoryId> ids(rows);
  pool.for_each(pool.size(), [&](std::size_t part, std::size_t) {
    const Range own = nth_part(part, pool.size(), rows);
    CategoryReader(source, input).read({own}, ids.data() + own.begin);
  });
  return owning_column(std::move(ids), ValueType::kUInt32);
}

}  // namespace

Column float_column(Buffer<float> values) {
  return owning_column(std::move(values), ValueType::kFloat32);
}

Column FormulaColumns::operator()(const Derivation& how) {
  const FeatureIndex last = how.inputs.back();
  std::shared_ptr<const Column> ids;
  if (inputs_[last].is_categorical) {
    std::shared_ptr<const Column>& known = ids_[last];
    if (!known) {
      known = std::make_shared<const Column>(
          id_column(pool_, table_.columns[last], table_.rows, inputs_[last]));
    }
    ids = known;
  }
  Column column;
  column.owner = ids;
  column.compute = [&how, &first = table_.columns[how.inputs.front()],
                    &second = ids ? *ids : table_.columns[last]](RowSelection rows, double* a) {
    read_numbers(first, rows, 0, a);
    std::array<double, kTileRows> b;
    for (std::size_t tile = 0; tile < ceil_div(rows.size(), kTileRows); ++tile) {
      const Range own = nth_block(tile, kTileRows, rows.size());
      if (how.inputs.size() > 1) read_numbers(second, rows.slice(own), 0, b.data());
      apply_formula(how, {a + own.begin, own.size()}, b.data());
    }
  };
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
  result.columns.reserve(features.size());
  FormulaColumns formula_column(pool, table, inputs);
  while (result.columns.size() < features.size()) {
    const std::span run = first_run(features.subspan(result.columns.size()));
    const Derivation& how = run.front().derivation;
    if (!how.scorer) {
      result.columns.push_back(run.front().is_formula()
                                   ? formula_column(how)
                                   : computed_column(table, inputs, run.front()));
      continue;
    }
    for (Column& column : score_column(pool, table.columns[how.inputs.front()], table.rows, run))
      result.columns.push_back(std::move(column));
  }
  return result;
}

}  // namespace tabbyboost
