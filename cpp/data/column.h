// Views of the caller's columns. Nothing is copied: values are converted a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "support/range.h"
#include "support/text_list.h"

namespace tabbyboost {

enum class ValueType : std::uint8_t {
  kFloat32,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
};

struct Column {
  const std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;  ///< In bytes.
  ValueType type = ValueType::kFloat64;
  const bool* missing = nullptr;  ///< Marks the gaps of a column that has no NaN; may be null.
  std::int64_t unit = 1;          ///< Multiplies integers, so that times of any unit agree.

  /// Whether the values are positions in `levels`; a negative one is missing.
  bool is_coded = false;
  TextList levels;
  bool levels_are_numbers = false;

  template <class Value>
  Value at(std::size_t row) const {
    Value value;
    std::memcpy(&value, data + static_cast<std::ptrdiff_t>(row) * stride, sizeof value);
    return value;
  }
  bool is_masked(std::size_t row) const { return missing != nullptr && missing[row]; }

  /// Calls `work(Value{})` with the C++ type of the values.
  template <class Work>
  void with_value_type(const Work& work) const {
    // clang-format off
    switch (type) {
      case ValueType::kFloat32: return work(float{});
      case ValueType::kFloat64: return work(double{});
      case ValueType::kInt8: return work(std::int8_t{});
      case ValueType::kInt16: return work(std::int16_t{});
      case ValueType::kInt32: return work(std::int32_t{});
      case ValueType::kInt64: return work(std::int64_t{});
      case ValueType::kUInt8: return work(std::uint8_t{});
      case ValueType::kUInt16: return work(std::uint16_t{});
      case ValueType::kUInt32: return work(std::uint32_t{});
      case ValueType::kUInt64: return work(std::uint64_t{});
    }
    // clang-format on
  }
};

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

/// A run of rows: `range` itself, or that part of `list`.
struct RowSelection {
  Range range;
  const RowIndex* list = nullptr;

  std::size_t size() const { return range.size(); }
  std::size_t operator[](std::size_t index) const {
    return list == nullptr ? range.begin + index : list[range.begin + index];
  }
  RowSelection slice(Range part) const {
    return {{range.begin + part.begin, range.begin + part.end}, list};
  }
};

/// Writes each value less `origin`, or NaN where it is missing. Integers are subtracted exactly.
void read_numbers(const Column& column, RowSelection rows, double origin, double* numbers);

/// The origin that keeps a column's values apart as doubles: its median if it holds integers
/// beyond 2^53, such as ids or timestamps, and otherwise 0.
double choose_origin(const Column& column, RowSelection rows);

}  // namespace tabbyboost
