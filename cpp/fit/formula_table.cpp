#include "fit/formula_table.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include "data/categories.h"
#include "derived/derived_table.h"
#include "derived/formulas.h"
#include "fit/auto/defaults.h"
#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

constexpr double kLargestNumber = std::numeric_limits<double>::max();

std::string name_formula(const Formula& formula, std::span<const Feature> inputs) {
  const std::string& a = inputs[formula.inputs.front()].name;
  const std::string& b = inputs[formula.inputs.back()].name;
  // clang-format off
  switch (formula.operation) {
    case Operation::kDifference: return a + " - " + b;
    case Operation::kSum: return a + " + scaled " + b;
    case Operation::kProduct: return a + " * " + b;
    case Operation::kRatio: return a + " / " + b;
    case Operation::kLessMean: return a + " - its mean by " + b;
    default: return a + ": exact value";
  }
  // clang-format on
}

/// The distance between the quartiles of a column's borders, which outliers do not move.
double spread_of(const BinnedColumn& column) {
  const std::vector<double>& borders = column.borders;
  if (borders.size() < 2) return 1;
  return borders[borders.size() - 1 - borders.size() / 4] - borders[borders.size() / 4];
}

/// Each mean is pulled towards that of all rows. Otherwise a category's only row would always be at
/// its mean, unlike a new row of a new category.
std::vector<double> means_by_id(std::span<const double> values, std::span<const CategoryId> ids,
                                std::size_t id_count) {
  constexpr double kPriorRows = 5;
  std::vector<double> means(id_count);
  std::vector<double> counts(id_count, kPriorRows);
  double total = 0;
  double rows = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!(std::abs(values[row]) <= std::numeric_limits<float>::max())) continue;
    means[ids[row]] += values[row];
    ++counts[ids[row]];
    total += values[row];
    ++rows;
  }
  for (std::size_t id = 0; id < id_count; ++id)
    means[id] = (means[id] + kPriorRows * total / std::max(rows, 1.0)) / counts[id];
  return means;
}

/// A value stands for itself, at the precision of float32. One that is as common as the values of a
/// lookup also stands for all the numbers that are nearest to it. Any other may name a customer,
/// whose statistics must not go to the next one.
void learn_exact_values(std::vector<double> values, Feature& feature) {
  constexpr double kPrecision = std::numeric_limits<float>::epsilon();
  std::erase_if(values, [](double value) { return !(std::abs(value) < kLargestNumber / 2); });
  if (values.empty()) values.push_back(0);
  radix_sort(values, [](double value) { return number_key(value); });
  std::size_t distinct = 1;
  for (std::size_t index = 1; index < values.size(); ++index)
    distinct += values[index] != values[index - 1] ? 1 : 0;
  std::vector<double>& ends = feature.derivation.constants;
  double lowest = -kLargestNumber;
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    const double value = values[first];
    while (end < values.size() && values[end] == value) ++end;
    const double next = std::nextafter(value, kLargestNumber);
    const double highest =
        end < values.size() ? std::max((value + values[end]) / 2, next) : kLargestNumber;
    const double reach =
        is_lookup(distinct, distinct * (end - first)) ? HUGE_VAL : std::abs(value) * kPrecision;
    ends.push_back(std::max(lowest, value - reach));
    ends.push_back(std::min(highest, next + reach));
    lowest = highest;
    feature.levels.insert(spell(value));
  }
}

Feature learn_formula(const Formula& formula, const BinnedTable& table, const Table& source,
                      RowSelection rows) {
  const FeatureIndex a = formula.inputs.front();
  const FeatureIndex b = formula.inputs.back();
  Feature feature =
      derived_feature(name_formula(formula, table.features), {formula.operation, formula.inputs});
  const auto read_values = [&] {
    std::vector<double> values(rows.size());
    read_numbers(source.columns[a], rows, 0, values.data());
    return values;
  };
  if (formula.operation == Operation::kSum) {
    const double scale = spread_of(table.columns[a]) / spread_of(table.columns[b]);
    feature.derivation.constants = {std::isfinite(scale) ? scale : 1};
  } else if (formula.operation == Operation::kLessMean) {
    std::vector<CategoryId> ids(rows.size());
    CategoryReader(source.columns[b], table.features[b]).read(rows, ids.data());
    feature.derivation.constants =
        means_by_id(read_values(), ids, table.features[b].levels.id_count());
  } else if (formula.operation == Operation::kExactValue) {
    feature.is_categorical = true;
    learn_exact_values(read_values(), feature);
  }
  return feature;
}

}  // namespace

std::vector<BinnedColumn> FormulaTable::bin(std::span<Feature> features) const {
  const auto columns_for = [&](const LabelledTable& source) {
    FormulaColumns column_of(pool_, *source.table, inputs_of(binned_.features));
    Table table{source.table->rows, {}};
    for (const Feature& feature : features) table.columns.push_back(column_of(feature.derivation));
    return table;
  };
  const auto present = [](const LabelledTable& source) {
    return PresentRows(source.table->rows, source.labels.weights);
  };
  BinnedTable table = bin_table(pool_, columns_for(training_), present(training_).selection(),
                                training_.labels.weights, features,
                                {binned_.options.border_count, /*one_hot_max_size=*/0});
  for (const LabelledTable& extra : evaluation_)
    append_rows(pool_, columns_for(extra), present(extra).selection(), table);
  if (!data_.earlier_order().empty()) select_rows(pool_, table, data_.earlier_order(), table);
  return std::move(table.columns);
}

void FormulaTable::hold(std::span<const Formula> formulas) {
  std::vector<Feature>& features = binned_.features;
  std::vector<BinnedColumn>& columns = data_.table.columns;
  const std::size_t first = count_without_formulas(features);
  const auto place_of = [&](const Formula& formula) {
    const auto is_it = [&](const Feature& feature) {
      return formula == Formula{feature.derivation.operation, feature.derivation.inputs};
    };
    return static_cast<std::size_t>(std::ranges::find_if(features, is_it) - features.begin());
  };
  std::vector<Formula> missing;
  for (const Formula& formula : formulas) {
    if (!suits_inputs(formula, inputs_of(features))) {
      throw std::invalid_argument("derived_features has " + name_formula(formula, features) +
                                  ", but a formula takes only columns of plain numbers, and a "
                                  "mean is by a plain category");
    }
    if (place_of(formula) == features.size()) missing.push_back(formula);
  }
  if (!missing.empty()) {
    std::vector<Feature> added(missing.size());
    const PresentRows rows(training_.table->rows, training_.labels.weights);
    pool_.for_each(missing.size(), [&](std::size_t index, std::size_t) {
      added[index] = learn_formula(missing[index], data_.table, *training_.table, rows.selection());
    });
    std::ranges::move(bin(added), std::back_inserter(columns));
    std::ranges::move(added, std::back_inserter(features));
  }
  for (std::size_t next = first; const Formula& formula : formulas) {
    const std::size_t place = place_of(formula);
    if (place != next) {
      std::swap(features[next], features[place]);
      std::swap(columns[next], columns[place]);
    }
    ++next;
  }
  features.resize(first + formulas.size());
  columns.resize(features.size());
  data_.table.features = features;
}

}  // namespace tabbyboost
