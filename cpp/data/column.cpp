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
  column.with_value_type([&]<class Value>(Value) {
    if constexpr (std::is_integral_v<Value>) {
      if (origin != 0 || column.unit != 1) {
        const auto subtract = [&, origin](Value value) {
          return integer_less_origin(value, column.unit, origin);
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

}  // namespace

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
  const ValueType type = column.first_piece().type;
  if (type != ValueType::kInt64 && type != ValueType::kUInt64) return 0;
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
