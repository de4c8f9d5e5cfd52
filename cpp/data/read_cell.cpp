#include "data/read_cell.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "data/parse_amount.h"
#include "data/parse_time.h"
#include "data/spelling.h"
#include "data/unicode.h"

namespace tabbyboost {
namespace {

constexpr std::string_view kMissingWords[] = {
    "",     "-",       "--",      "–",     "—",     "?",      ".",      "na",     "n/a",
    "n.a.", "nan",     "nat",     "null",  "none",  "nil",    "<na>",   "\\n",    "missing",
    "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "unknown"};

/// A value that is being read, and its place for an error to name.
struct Given {
  const Reading& reading;
  Cell cell;
  std::size_t row;

  [[noreturn]] void refuse(const std::string& reason) const {
    if (cell.is_time()) {
      const Content held = cell.kind == CellKind::kDate ? Content::kDates : Content::kDurations;
      throw std::invalid_argument(std::string("it holds ") + name_of(held) + ", " + reason);
    }
    const std::string shown = cell.is_number()               ? spell(cell)
                              : cell.kind == CellKind::kText ? quote(cell.text())
                                                             : "a vector";
    throw std::invalid_argument("row " + std::to_string(row) + " holds " + shown + ", " + reason);
  }

  /// Once training has met stray words, any text without a digit is one more.
  bool is_stray() const {
    const std::string_view text = trim(cell.text());
    if (reading.strays.empty()) return reading.is_lenient && spells_missing(text);
    return text.find_first_of("0123456789") == text.npos || spells_missing(text) ||
           std::ranges::find(reading.strays, text) != reading.strays.end();
  }
};

Cell read_number(const Given& given) {
  const Reading& reading = given.reading;
  const std::optional<ParsedNumber> plain = parse_numeric_cell(given.cell.text());
  if (plain && !reading.has_thousands_points) return cell_of(*plain);
  std::optional<Amount> amount;
  if (reading.format != Format::kPlain)
    amount = parse_amount(given.cell.text(), reading.format == Format::kDecimalComma ? ',' : '.');
  if (amount && (amount->unit.empty() || amount->unit == reading.unit))
    return cell_of(amount->value);
  if (plain) return cell_of(*plain);
  if (given.is_stray()) return number_cell(kMissingNumber);
  if (amount) given.refuse("but in training the column was not in " + quote(amount->unit));
  given.refuse(reading.format == Format::kPlain ? "which is not a number"
                                                : "which is not a number as training spelled them");
}

std::optional<Time> parse_time(const Reading& reading, std::string_view text) {
  if (reading.content == Content::kDurations) return parse_duration(text);
  const DateOrder order = reading.format == Format::kDayFirst     ? DateOrder::kDayFirst
                          : reading.format == Format::kMonthFirst ? DateOrder::kMonthFirst
                                                                  : DateOrder::kYearFirstOnly;
  // pandas writes a yearly period as its year. Other digits could be a count of any unit.
  if (reading.is_lenient && text.size() == 4) return parse_date(std::string(text) + "-01", order);
  return parse_date(text, order);
}

void check_zone(const Given& given, Time time) {
  const Zone& zone = given.reading.zone;
  if (zone.is_required() && time.offset == kNoZone)
    given.refuse("with no time zone, but in training the dates had one");
  if (zone.kind == ZoneKind::kOwnOffsets && time.offset == 0 &&
      std::ranges::find(zone.offsets, 0) == zone.offsets.end()) {
    given.refuse("in UTC, but in training each date was in its own local time");
  }
}

Cell read_time(const Given& given) {
  const bool wants_date = given.reading.content == Content::kDates;
  const CellKind wanted = wants_date ? CellKind::kDate : CellKind::kDuration;
  Cell cell = given.cell;
  if (cell.kind == CellKind::kText) {
    if (const std::optional<Time> time = parse_time(given.reading, cell.text())) {
      cell = {.kind = wanted, .time = *time};
    } else if (trim(cell.text()).empty() || trim(cell.text()) == "NaT" || given.is_stray()) {
      return number_cell(kMissingNumber);
    }
  }
  if (cell.kind != wanted) {
    given.refuse(std::string("but in training it held ") + name_of(given.reading.content) +
                 "; give them as such, as they were spelled then, or as ISO 8601 text");
  }
  if (wants_date) check_zone(given, cell.time);
  return cell;
}

Cell read_text(const Given& given) {
  if (given.cell.kind == CellKind::kText && given.cell.text().size() > kMaxTextBytes) {
    given.refuse("which has " + std::to_string(given.cell.text().size()) +
                 " bytes, and the limit is " + std::to_string(kMaxTextBytes));
  }
  if (given.cell.kind == CellKind::kVector) given.refuse("but in training it held text");
  return given.cell;
}

Cell read_vector(const Given& given) {
  if (given.cell.kind == CellKind::kText && given.is_stray()) return number_cell(kMissingNumber);
  std::vector<float> storage;
  const std::span values = vector_of(given.cell, storage);
  if (values.empty()) given.refuse("which is not a vector of numbers");
  if (values.size() != given.reading.dimension) {
    given.refuse("which has " + std::to_string(values.size()) + " values instead of " +
                 std::to_string(given.reading.dimension));
  }
  if (std::ranges::any_of(values, [](float value) { return std::isinf(value); }))
    given.refuse("which has a value that is infinite, or too large for float32");
  return given.cell;
}

}  // namespace

bool spells_missing(std::string_view text) {
  text = trim(text);
  const auto is_same_letter = [](char given, char wanted) {
    return (given >= 'A' && given <= 'Z' ? given | 0x20 : given) == wanted;
  };
  return std::ranges::any_of(kMissingWords, [&](std::string_view word) {
    return std::ranges::equal(text, word, is_same_letter);
  });
}

Cell read_cell(const Reading& reading, bool is_categorical, Cell cell, std::size_t row) {
  if (cell.is_missing()) return cell;
  const Given given{reading, cell, row};
  if (reading.holds_times()) return read_time(given);
  if (reading.content == Content::kText) return read_text(given);
  if (reading.content == Content::kVectors) return read_vector(given);
  if (cell.kind == CellKind::kText) return is_categorical ? cell : read_number(given);
  if (!cell.is_number() && !(cell.is_time() && reading.content == Content::kUnknown))
    given.refuse("but in training it held numbers or text");
  return cell;
}

Column read_column(const Reading& reading, bool is_categorical, const Column& given,
                   std::size_t rows) {
  const bool is_array_of_values = !given.is_text() && !given.is_coded() && !given.holds_cells();
  const bool is_plain = !reading.holds_times() && !reading.is_scored() && !given.holds_times();
  if (is_plain && (is_array_of_values || is_categorical)) return given;
  const bool is_parsed = !is_array_of_values && reading.content != Content::kText;
  std::vector<Cell> cells(is_parsed ? rows : 0);
  for (std::size_t row = 0; row < rows; ++row) {
    const Cell cell = read_cell(reading, is_categorical, cell_at(given, row), row);
    if (is_parsed) cells[row] = cell;
  }
  return is_parsed ? cell_column(std::move(cells), std::make_shared<Column>(given)) : given;
}

std::span<const float> vector_of(Cell cell, std::vector<float>& storage) {
  if (cell.kind == CellKind::kVector) return cell.vector();
  if (cell.kind != CellKind::kText) return {};
  constexpr std::string_view kSeparators = " \t\r\n,;[](){}";
  const std::string_view text = cell.text();
  storage.clear();
  for (std::size_t first = text.find_first_not_of(kSeparators); first != text.npos;) {
    const std::size_t end = text.find_first_of(kSeparators, first);
    const std::optional<ParsedNumber> number = parse_number(text.substr(first, end - first));
    if (!number) return {};
    storage.push_back(static_cast<float>(to_double(*number)));
    first = text.find_first_not_of(kSeparators, end);
  }
  return storage;
}

}  // namespace tabbyboost
