// Views of the caller's columns. Nothing is copied: values are converted a block at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "data/cell.h"
#include "data/zone.h"
#include "support/range.h"
#include "support/text.h"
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
  kCell,
  // Arrow's three layouts of UTF-8 text.
  kTextOffsets32,
  kTextOffsets64,
  kTextViews,
};

/// A run of rows: `range` itself, or that part of the ascending `list`, each less `list_base`.
struct RowSelection {
  Range range;
  const RowIndex* list = nullptr;
  std::size_t list_base = 0;

  std::size_t size() const { return range.size(); }
  std::size_t operator[](std::size_t index) const {
    return list == nullptr ? range.begin + index : list[range.begin + index] - list_base;
  }
  RowSelection slice(Range part) const {
    return {{range.begin + part.begin, range.begin + part.end}, list, list_base};
  }
  /// The same rows, counted from `first`.
  RowSelection from(std::size_t first) const {
    if (list != nullptr) return {range, list, list_base + first};
    return {{range.begin - first, range.end - first}};
  }
  std::size_t count_below(std::size_t row) const {
    if (list == nullptr) return range.intersect({0, row}).size();
    const RowIndex* first = list + range.begin;
    return static_cast<std::size_t>(std::lower_bound(first, first + size(), row + list_base) -
                                    first);
  }
};

/// As it is first made, every value is missing.
struct Column {
  const void* data = &kMissingNumber;
  std::ptrdiff_t stride = 0;  ///< In bytes.
  ValueType type = ValueType::kFloat64;
  bool is_swapped = false;  ///< Whether the bytes of each value are in reverse order.

  // Times are integers. With a zone, they count in UTC.
  std::optional<CellKind> time_kind;
  std::int64_t unit = 1;  ///< In nanoseconds.
  std::shared_ptr<const Zone> zone;

  /// If set, it writes the numbers of some rows, and there is no data.
  std::function<void(RowSelection, double*)> compute;

  // Missing values are NaN, or marked in one of these ways.
  const bool* missing = nullptr;
  const std::uint8_t* validity = nullptr;  ///< Arrow's bitmap, from `validity_offset` on.
  std::size_t validity_offset = 0;

  const void* characters = nullptr;  ///< Of text. For views, an array of buffers.
  bool spells_numbers = false;       ///< Whether the text stands for numbers.

  /// In a sparse column, the ascending rows that the values belong to. Other rows hold 0.
  std::optional<std::span<const std::int32_t>> stored_rows;

  /// If set, the values are positions among these levels; a negative one is missing.
  std::shared_ptr<const Column> levels;
  std::size_t level_count = 0;

  /// If there are any, they hold the rows. All are of one kind, and have no chunks themselves.
  std::vector<Column> chunks;
  std::vector<std::size_t> chunk_ends;

  std::shared_ptr<const void> owner;  ///< Keeps the memory alive.

  const Column& first_piece() const { return chunks.empty() ? *this : chunks.front(); }
  bool is_text() const { return first_piece().type >= ValueType::kTextOffsets32; }
  bool is_coded() const { return first_piece().levels != nullptr; }
  bool holds_cells() const { return type == ValueType::kCell; }
  /// Whether the values, or the levels that they name, may be times.
  bool holds_times() const {
    return is_coded() ? first_piece().levels->holds_times() : time_kind || holds_cells();
  }
  /// Whether the values, or the levels that they name, are numbers.
  bool holds_numbers() const {
    if (is_coded()) return first_piece().levels->holds_numbers();
    return !is_text() || spells_numbers;
  }

  const std::byte* address(std::size_t row) const {
    return static_cast<const std::byte*>(data) + static_cast<std::ptrdiff_t>(row) * stride;
  }
  template <class Value>
  Value at(std::size_t row) const {
    if (!is_swapped) return load_word<Value>(address(row));
    std::array<std::byte, sizeof(Value)> bytes = {};
    for (std::size_t i = 0; i < sizeof(Value); ++i) bytes[i] = address(row)[sizeof(Value) - 1 - i];
    return std::bit_cast<Value>(bytes);
  }
  std::string_view text_at(std::size_t row) const;

  bool has_mask() const { return missing != nullptr || validity != nullptr; }
  bool is_masked(std::size_t row) const {
    if (validity == nullptr) return missing != nullptr && missing[row];
    return (validity[(validity_offset + row) / 8] >> (validity_offset + row) % 8 & 1) == 0;
  }

  /// Calls `work(Value{})` with the C++ type of the numbers.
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
      default: throw std::invalid_argument("text cannot be read as numbers");
    }
    // clang-format on
  }

  /// Calls `work(piece, its_rows, rows_before)` for the column itself, or for each chunk.
  template <class Work>
  void for_each_piece(RowSelection rows, const Work& work) const {
    if (chunks.empty()) return work(*this, rows, std::size_t{0});
    for (std::size_t done = 0; done < rows.size();) {
      const auto end = std::ranges::upper_bound(chunk_ends, rows[done]);
      const auto chunk = static_cast<std::size_t>(end - chunk_ends.begin());
      const Range part{done, rows.count_below(*end)};
      work(chunks[chunk], rows.slice(part).from(chunk == 0 ? 0 : end[-1]), done);
      done = part.end;
    }
  }
};

inline std::string_view Column::text_at(std::size_t row) const {
  const std::byte* entry = address(row);
  const auto between = [&]<class Offset>(Offset) {
    const auto* text = static_cast<const char*>(characters);
    return std::string_view(text + load_word<Offset>(entry),
                            text + load_word<Offset>(entry + sizeof(Offset)));
  };
  if (type == ValueType::kTextOffsets32) return between(std::int32_t{});
  if (type == ValueType::kTextOffsets64) return between(std::int64_t{});
  // A view is a size and up to 12 bytes, or else a size, a prefix, a buffer and an offset.
  const auto size = load_word<std::uint32_t>(entry);
  if (size <= 12) return {reinterpret_cast<const char*>(entry + 4), size};
  const char* buffer =
      static_cast<const char* const*>(characters)[load_word<std::uint32_t>(entry + 8)];
  return {buffer + load_word<std::uint32_t>(entry + 12), size};
}

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

struct SizedColumn {
  Column column;
  std::size_t rows = 0;
};

Column text_column(TextList texts);
/// The `owner` keeps alive what the cells view.
Column cell_column(std::vector<Cell> cells, std::shared_ptr<const void> owner = {});

/// One value of a column that is neither sparse nor computed.
Cell cell_at(const Column& column, std::size_t row);

/// The difference, rounded only once.
inline double integer_less_origin(WideInteger value, double origin) {
  const bool is_narrow = origin > -0x1p63 && origin < 0x1p63;  // Then it converts without a call.
  const WideInteger offset = value - (is_narrow ? WideInteger{static_cast<std::int64_t>(origin)}
                                                : static_cast<WideInteger>(origin));
  const auto narrow = static_cast<std::int64_t>(offset);
  return narrow == offset ? static_cast<double>(narrow) : static_cast<double>(offset);
}

/// A number, or a time's nanoseconds, less the origin. Any other value gives NaN.
inline double cell_less_origin(Cell cell, double origin) {
  if (cell.kind == CellKind::kNumber) return cell.number - origin;
  const bool is_whole = cell.is_number() || cell.is_time();
  return is_whole ? integer_less_origin(cell.whole(), origin) : kMissingNumber;
}

/// Writes each value less `origin`, or NaN where it is missing. Integers are subtracted exactly.
void read_numbers(const Column& column, RowSelection rows, double origin, double* numbers);

/// The origin that keeps a column's values apart as doubles: its median if it holds integers
/// beyond 2^53, such as ids or timestamps, and otherwise 0.
double choose_origin(const Column& column, RowSelection rows);

}  // namespace tabbyboost
