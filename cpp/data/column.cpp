#include "data/column.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

namespace tabbyboost {

namespace {

template <class Value, class Convert>
void read_values(const Column& column, RowSelection rows, const Convert& convert, double* numbers) {
  if (column.stored_rows) {
    std::fill_n(numbers, rows.size(), convert(Value{}));
    const std::span stored = *column.stored_rows;
    const auto row_at = [&](std::size_t i) { return static_cast<std::int32_t>(rows[i]); };
    for (auto entry = std::ranges::lower_bound(stored, row_at(0));
         entry != stored.end() && *entry <= row_at(rows.size() - 1); ++entry) {
      const std::size_t i = rows.count_below(static_cast<std::size_t>(*entry));
      const auto position = static_cast<std::size_t>(entry - stored.begin());
      if (i < rows.size() && row_at(i) == *entry) numbers[i] = convert(column.at<Value>(position));
    }
  } else if (rows.list != nullptr || column.is_swapped) {
    for (std::size_t i = 0; i < rows.size(); ++i) numbers[i] = convert(column.at<Value>(rows[i]));
  } else {
    const auto read = [&, first = column.address(rows.range.begin)](const auto stride) {
      for (std::ptrdiff_t i = 0; i < std::ssize(rows); ++i)
        numbers[i] = convert(load_word<Value>(first + i * stride));
    };
    // With the stride known, the loop is vectorised.
    if (column.stride == sizeof(Value))
      return read(std::integral_constant<std::ptrdiff_t, sizeof(Value)>{});
    read(column.stride);
  }
}

void read_piece(const Column& column, RowSelection rows, double origin, double* numbers) {
  if (column.compute) {
    column.compute(rows, numbers);
    for (std::size_t i = 0; i < rows.size() && origin != 0; ++i) numbers[i] -= origin;
    return;
  }
  if (column.holds_cells()) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      numbers[i] = cell_less_origin(cell_at(column, rows[i]), origin);
    return;
  }
  column.with_value_type([&]<class Value>(Value) {
    if constexpr (std::is_integral_v<Value>) {
      if (origin != 0 || column.unit != 1) {
        const auto subtract = [&, origin](Value value) {
          return integer_less_origin(WideInteger{value} * column.unit, origin);
        };
        return read_values<Value>(column, rows, subtract, numbers);
      }
    }
    const auto subtract = [origin](Value value) { return static_cast<double>(value) - origin; };
    read_values<Value>(column, rows, subtract, numbers);
  });
  if (!column.has_mask()) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (column.is_masked(rows[i])) numbers[i] = kMissingNumber;
  }
}

template <class Value>
Cell plain_cell(Value value) {
  if constexpr (std::is_floating_point_v<Value>) return number_cell(value);
  if constexpr (std::is_unsigned_v<Value>) return unsigned_cell(value);
  return integer_cell(static_cast<std::int64_t>(value));
}

bool holds_long_integers(const Column& column, RowSelection rows) {
  for (std::size_t i = 0; column.holds_cells() && i < rows.size(); ++i) {
    if (cell_at(column, rows[i]).kind != CellKind::kNumber) return true;
  }
  const ValueType type = column.first_piece().type;
  return type == ValueType::kInt64 || type == ValueType::kUInt64;
}

}  // namespace

Column cell_column(std::vector<Cell> cells, std::shared_ptr<const void> owner) {
  const auto held = std::make_shared<const std::pair<std::vector<Cell>, decltype(owner)>>(
      std::move(cells), std::move(owner));
  Column column;
  column.type = ValueType::kCell;
  column.data = held->first.data();
  column.stride = sizeof(Cell);
  column.owner = held;
  return column;
}

Cell cell_at(const Column& column, std::size_t row) {
  if (!column.chunks.empty()) {
    const auto end = std::ranges::upper_bound(column.chunk_ends, row);
    const auto chunk = static_cast<std::size_t>(end - column.chunk_ends.begin());
    return cell_at(column.chunks[chunk], row - (chunk == 0 ? 0 : end[-1]));
  }
  if (column.holds_cells()) return load_word<Cell>(column.address(row));
  Cell cell = number_cell(kMissingNumber);
  if (column.is_masked(row)) return cell;
  if (column.is_text()) return text_cell(column.text_at(row).data(), column.text_at(row).size());
  if (column.time_kind) {
    cell = counted_time_cell(*column.time_kind, column.at<std::int64_t>(row), column.unit);
    if (column.zone) cell.time.offset = column.zone->offset_at(cell.time);
    return cell;
  }
  column.with_value_type([&]<class Value>(Value) { cell = plain_cell(column.at<Value>(row)); });
  if (!column.is_coded()) return cell;
  if (cell.integer < 0) return number_cell(kMissingNumber);
  if (cell.large_integer >= column.level_count)
    throw std::invalid_argument("a code names no category");
  return cell_at(*column.levels, cell.large_integer);
}

Column text_column(TextList texts) {
  const auto owner = std::make_shared<const TextList>(std::move(texts));
  Column column;
  column.type = ValueType::kTextOffsets64;
  column.data = owner->offsets();
  column.stride = sizeof *owner->offsets();
  column.characters = owner->characters();
  column.owner = owner;
  return column;
}

void read_numbers(const Column& column, RowSelection rows, double origin, double* numbers) {
  if (rows.size() == 0) return;
  column.for_each_piece(rows, [&](const Column& piece, RowSelection own, std::size_t before) {
    read_piece(piece, own, origin, numbers + before);
  });
}

double choose_origin(const Column& column, RowSelection rows) {
  if (!holds_long_integers(column, rows)) return 0;
  std::vector<double> values(rows.size());
  read_numbers(column, rows, 0, values.data());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  const auto is_inexact = [](double value) { return std::abs(value) >= 0x1p53; };
  if (2 * static_cast<std::size_t>(std::ranges::count_if(values, is_inexact)) < values.size() ||
      values.empty()) {
    return 0;
  }
  std::erase_if(values, [&](double value) { return !is_inexact(value); });
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace tabbyboost
