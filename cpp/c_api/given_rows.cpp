#include "c_api/given_rows.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "data/parse_number.h"
#include "data/read_cell.h"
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

/// The C API takes a time as its nanoseconds too, which for a date with a zone count in UTC.
Cell time_of_nanoseconds(const Reading& reading, Cell number) {
  if (number.is_missing()) return number;
  constexpr double kFarthest = 0x1p90;
  const WideInteger all =
      number.kind == CellKind::kNumber
          ? static_cast<WideInteger>(std::clamp(number.number, -kFarthest, kFarthest))
          : number.whole();
  const WideInteger rest =
      (all % kNanosecondsPerSecond + kNanosecondsPerSecond) % kNanosecondsPerSecond;
  return time_cell(reading.content == Content::kDates ? CellKind::kDate : CellKind::kDuration,
                   static_cast<std::int64_t>((all - rest) / kNanosecondsPerSecond),
                   static_cast<std::int32_t>(rest), reading.zone.is_required() ? 0 : kNoZone);
}

Cell read_given_text(const Feature& feature, std::string_view text, std::size_t row) {
  const Reading& reading = feature.reading;
  constexpr std::size_t kDigitsOfYear = 4;
  if (reading.holds_times() &&
      (reading.content == Content::kDurations || text.size() != kDigitsOfYear)) {
    if (const auto number = parse_number(text))
      return time_of_nanoseconds(reading, cell_of(*number));
  }
  // A file in format 1 does not say which columns held dates. Their levels are numbers, so a date
  // as text would silently pass for a new level.
  if (reading.content == Content::kUnknown &&
      (!feature.is_categorical || feature.levels_are_numbers) && spells_time(text) &&
      feature.levels.find(text) == feature.levels.unseen()) {
    throw std::invalid_argument("row " + std::to_string(row) + " holds " + quote(text) +
                                ", which is not a number; give a date or a time as nanoseconds");
  }
  return read_cell(reading, feature.is_categorical, text_cell(text.data(), text.size()), row);
}

}  // namespace

Cell GivenRows::cell(std::size_t row, std::size_t feature) const {
  const Feature& own = model.features[feature];
  if (!own.is_read()) return number_cell(kMissingNumber);
  try {
    if (const char* given = text(row, feature)) return read_given_text(own, given, row);
    const Cell number =
        number_cell(numbers == nullptr ? kMissingNumber : numbers[row * width + feature]);
    if (own.reading.content <= Content::kPlain) return number;
    return read_cell(own.reading, own.is_categorical,
                     own.reading.holds_times() ? time_of_nanoseconds(own.reading, number) : number,
                     row);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("feature '" + own.name + "': " + error.what());
  }
}

bool GivenRows::has_text(std::size_t feature) const {
  for (std::size_t row = 0; strings != nullptr && row < rows; ++row) {
    if (text(row, feature) != nullptr) return true;
  }
  return false;
}

Table GivenRows::table() const {
  Table result{rows, std::vector<Column>(width)};
  for (std::size_t feature = 0; feature < width; ++feature) {
    if (!model.features[feature].is_read()) continue;
    if (has_text(feature) || model.features[feature].reading.content > Content::kPlain) {
      std::vector<Cell> cells(rows);
      for (std::size_t row = 0; row < rows; ++row) cells[row] = cell(row, feature);
      result.columns[feature] = cell_column(std::move(cells));
    } else if (numbers != nullptr) {
      result.columns[feature].data = numbers + feature;
      result.columns[feature].stride = static_cast<std::ptrdiff_t>(width * sizeof(double));
    }
  }
  return result;
}

}  // namespace tabbyboost
