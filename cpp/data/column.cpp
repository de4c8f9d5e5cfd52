#include "data/column.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace tabbyboost {

void read_numbers(const Column& column, RowSelection rows, double origin, double* numbers) {
  column.with_value_type([&]<class Value>(Value) {
    const auto read = [&](const auto& convert) {
      if (rows.list != nullptr) {
        for (std::size_t i = 0; i < rows.size(); ++i)
          numbers[i] = convert(column.at<Value>(rows[i]));
        return;
      }
      for (std::size_t i = 0; i < rows.size(); ++i) {
        numbers[i] = convert(column.at<Value>(rows.range.begin + i));
      }
    };
    if constexpr (std::is_integral_v<Value>) {
      if (origin != 0 || column.unit != 1) {
        __extension__ using Wide = __int128;
        const auto exact_origin = static_cast<Wide>(origin);
        return read([&](Value value) {
          const Wide offset = Wide{value} * column.unit - exact_origin;
          const auto narrow = static_cast<std::int64_t>(offset);
          return narrow == offset ? static_cast<double>(narrow) : static_cast<double>(offset);
        });
      }
    }
    read([origin](Value value) { return static_cast<double>(value) - origin; });
  });
  if (column.missing == nullptr) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (column.missing[rows[i]]) numbers[i] = std::numeric_limits<double>::quiet_NaN();
  }
}

double choose_origin(const Column& column, RowSelection rows) {
  if (column.type != ValueType::kInt64 && column.type != ValueType::kUInt64) return 0;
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
