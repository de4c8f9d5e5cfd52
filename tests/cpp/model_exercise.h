// Does to a model file all that a user could do with it. The fuzzer and the tests share this.
#pragma once

#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "check.h"
#include "data/read_cell.h"
#include "explain/importance.h"
#include "explain/shap.h"
#include "model/edit.h"
#include "model/json_dump.h"
#include "model/model_file.h"
#include "predict/evaluator.h"
#include "support/checksum.h"
#include "support/random.h"

namespace tabbyboost {

/// Rows made from the model alone: its levels, numbers near its borders, missing values and new
/// categories.
class ProbeRows {
 public:
  static constexpr std::size_t kRows = 70;

  explicit ProbeRows(const Model& model) : numbers_(model.features.size() * kRows) {
    std::vector<std::vector<double>> borders(model.features.size(), {0.0, NAN});
    for (const Split& split : model.splits) {
      if (split.kind == SplitKind::kNumeric) borders[split.source].push_back(split.border);
    }
    Random random(1);
    for (std::size_t index = 0; index < model.inputs().size(); ++index) {
      const Feature& feature = model.features[index];
      TextList texts;
      for (std::size_t row = 0; row < kRows; ++row) {
        const auto id = static_cast<CategoryId>(random.below(feature.levels.size() + 1));
        texts.push_back(id == 0 ? "new" : feature.levels.level(id));
        const double border = borders[index][random.below(borders[index].size())];
        numbers_[index * kRows + row] =
            feature.origin + border + 1e-3 * static_cast<double>(row % 2);
      }
      Column& column = table.columns.emplace_back();
      column.data = &numbers_[index * kRows];
      column.stride = sizeof(double);
      if (feature.is_categorical) column = text_column(std::move(texts));
      if (feature.reading.content > Content::kBlank) column = spelled_column(feature, random);
    }
  }

  std::vector<Cell> cells(std::size_t row) const {
    std::vector<Cell> cells;
    for (const Column& column : table.columns) cells.push_back(cell_at(column, row));
    return cells;
  }

  Table table{kRows, {}};

 private:
  /// Times, text or vectors.
  static Column spelled_column(const Feature& feature, Random& random) {
    const Reading& reading = feature.reading;
    TextList texts;
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::string digit = std::to_string(1 + random.below(9));
      std::string text = reading.content == Content::kDates ? "2024-03-0" + digit + " " : "";
      if (reading.holds_times()) text.append("0").append(digit).append(":30");
      if (reading.zone.is_required()) text += "+01:00";
      if (reading.content == Content::kText) text = "good late word" + digit;
      for (std::size_t left = std::min(reading.dimension, 100U); left > 0; --left)
        text += digit + " ";
      texts.push_back(text);
    }
    return read_column(reading, feature.is_categorical, text_column(std::move(texts)), kRows);
  }

  std::vector<double> numbers_;
};

inline std::vector<double> raw_scores(const Evaluator& evaluator, const ProbeRows& rows) {
  std::vector<double> scores(ProbeRows::kRows * evaluator.width(true));
  evaluator.predict(rows.table, {.raw = true, .threads = 1}, scores.data());
  return scores;
}

/// Makes the stated length and the checksum right, so that damage reaches the parser.
inline std::string with_good_checksum(std::string file) {
  constexpr std::size_t kLengthPlace = 12;
  if (file.size() < 24) return file;
  const std::uint64_t length = file.size();
  std::memcpy(&file[kLengthPlace], &length, sizeof length);
  const std::uint32_t checksum = crc32({file.data(), file.size() - sizeof checksum});
  std::memcpy(&file[file.size() - sizeof checksum], &checksum, sizeof checksum);
  return file;
}

/// Tells whether the file loaded. Refusing it is fine; a crash or another kind of error is not.
inline bool exercise_model(const std::string& file) {
  try {
    const Evaluator evaluator(deserialize(with_good_checksum(file)));
    const Model& model = evaluator.model();
    const ProbeRows rows(model);
    const std::vector<double> scores = raw_scores(evaluator, rows);
    std::vector<double> values(ProbeRows::kRows * evaluator.width(false));
    evaluator.predict(rows.table, {.threads = 1}, values.data());
    for (std::size_t row = 0; row < 4; ++row) {
      evaluator.predict_row(rows.cells(row).data(), true, values.data());
      for (std::size_t output = 0; output < model.outputs(); ++output) {
        const double in_batch = scores[row * model.outputs() + output];
        CHECK(values[output] == in_batch || (std::isnan(values[output]) && std::isnan(in_batch)));
      }
    }
    Table first_rows = rows.table;
    first_rows.rows = 2;
    values.assign(first_rows.rows * model.outputs() * (model.features.size() + 1), 0);
    compute_shap(evaluator, first_rows, false, 1, {}, values.data());
    value_changes(model, model.leaf_weights);
    interaction_strengths(model);
    dump_tables_and_trees(model);
    const Model half = slice_trees(model, {0, model.depths.size() / 2});
    const Evaluator sum(deserialize(serialize(sum_models({{&model, &half}}, {{1, 0.5}}))));
    raw_scores(sum, ProbeRows(sum.model()));
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace tabbyboost
