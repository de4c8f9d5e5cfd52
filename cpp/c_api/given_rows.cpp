#include "c_api/given_rows.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "data/parse_number.h"
#include "data/spelling.h"

namespace tabbyboost {

namespace {

/// Whether text starts as an ISO 8601 date or time of day does.
bool spells_time(std::string_view text) {
  const auto starts_as = [=](std::string_view shape) {
    return std::ranges::equal(text.substr(0, shape.size()), shape, [](char letter, char wanted) {
      return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted;
    });
  };
  return starts_as("0000-00") || starts_as("00:00");
}

}  // namespace

Cell GivenRows::cell(std::size_t row, std::size_t feature) const {
  const Feature& own = model.features[feature];
  const char* given = own.is_ignored ? nullptr : text(row, feature);
  if (given == nullptr) {
    const bool is_given = numbers != nullptr && !own.is_ignored;
    return number_cell(is_given ? numbers[row * model.features.size() + feature] : kMissingNumber);
  }
  const std::string_view spelling(given);
  // A categorical feature that was trained on dates has numbers for levels. A date given as text
  // would silently pass for a new level, so it is refused below.
  const bool is_time = (!own.is_categorical || own.levels_are_numbers) && spells_time(spelling) &&
                       own.levels.find(spelling) == own.levels.unseen();
  if (own.is_categorical && !is_time) return {CellKind::kText, 0, 0, given, spelling.size()};
  if (const std::optional<ParsedNumber> number = parse_numeric_cell(spelling)) {
    const auto* whole = std::get_if<std::int64_t>(&*number);
    if (whole == nullptr) return number_cell(to_double(*number));
    return {CellKind::kInteger, static_cast<double>(*whole), *whole, nullptr, 0};
  }
  throw std::invalid_argument("feature '" + own.name + "': row " + std::to_string(row) +
                              " holds '" + given + "', which is not a number" +
                              (is_time ? "; give a date or a time as nanoseconds" : ""));
}

bool GivenRows::has_text(std::size_t feature) const {
  for (std::size_t row = 0; strings != nullptr && row < rows; ++row) {
    if (text(row, feature) != nullptr) return true;
  }
  return false;
}

bool GivenRows::needs_cells() const {
  for (std::size_t feature = 0; feature < model.features.size(); ++feature) {
    if (model.features[feature].origin != 0 && has_text(feature)) return true;
  }
  return false;
}

Column GivenRows::convert(std::size_t feature) const {
  if (!model.features[feature].is_categorical) {
    const auto parsed = std::make_shared<std::vector<double>>(rows);
    for (std::size_t row = 0; row < rows; ++row) (*parsed)[row] = cell(row, feature).number;
    Column column;
    column.data = parsed->data();
    column.stride = sizeof(double);
    column.owner = parsed;
    return column;
  }
  TextList texts;
  const auto present = std::make_shared<std::vector<std::uint8_t>>(ceil_div(rows, 8));
  for (std::size_t row = 0; row < rows; ++row) {
    const Cell own = cell(row, feature);
    const bool is_text = own.kind == CellKind::kText;
    if (is_text || !std::isnan(own.number)) (*present)[row / 8] |= 1U << row % 8;
    texts.push_back(is_text ? std::string_view(own.text, own.size) : spell(own.number));
  }
  Column column = text_column(std::move(texts));
  column.validity = present->data();
  column.owner =
      std::make_shared<std::pair<decltype(column.owner), decltype(present)>>(column.owner, present);
  return column;
}

Table GivenRows::table() const {
  const std::size_t width = model.features.size();
  Table result{rows, std::vector<Column>(width)};
  for (std::size_t feature = 0; feature < width; ++feature) {
    if (has_text(feature)) {
      result.columns[feature] = convert(feature);
    } else if (numbers != nullptr) {
      result.columns[feature].data = numbers + feature;
      result.columns[feature].stride = static_cast<std::ptrdiff_t>(width * sizeof(double));
    }
  }
  return result;
}

}  // namespace tabbyboost
