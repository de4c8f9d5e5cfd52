#include "data/categories.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace tabbyboost {
namespace {

template <class Number>
std::string spell(Number number) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 8> text;
  char* const last = text.data() + text.size();
  if constexpr (std::is_floating_point_v<Number>) {
    if (number == 0) return "0";
    if (std::trunc(number) == number) {
      return {text.data(),
              std::to_chars(text.data(), last, number, std::chars_format::fixed, 0).ptr};
    }
  }
  return {text.data(), std::to_chars(text.data(), last, number).ptr};
}

/// The level of the number that `text` spells, nothing if it spells a gap, or else `text` itself.
std::optional<std::string> respell(std::string_view text) {
  for (const std::string_view gap : kGapSpellings) {
    if (text == gap) return {};
  }
  const bool is_plain = text[0] != '0' && text.find_first_not_of("0123456789") == text.npos;
  if (is_plain || text.find_first_not_of("0123456789+-.eE \t") != text.npos)
    return std::string(text);
  if (const auto whole = parse_number<long long>(text)) return spell(*whole);
  if (const auto number = parse_number<double>(text)) return spell(*number);
  return std::string(text);
}

/// Gives each row of a column its id, calling `identify(text)` for the values that the memo lacks.
template <class Identify>
struct Translator {
  CategoryMemo& memo;
  Identify identify;

  void operator()(const Column& column, RowSelection rows, CategoryId* ids) const {
    if (column.first_piece().stored_rows)
      throw std::invalid_argument("categories cannot be sparse");
    column.for_each_piece(rows, [&](const Column& piece, RowSelection own, std::size_t before) {
      if (piece.is_text()) {
        for (std::size_t i = 0; i < own.size(); ++i) ids[before + i] = of_value(piece, own[i]);
        return;
      }
      piece.with_value_type([&]<class Value>(Value) {
        if (piece.is_coded()) return read_codes<Value>(piece, own, ids + before);
        for (std::size_t i = 0; i < own.size(); ++i) {
          ids[before + i] = of_number<Value>(piece, own[i]);
        }
      });
    });
  }

  CategoryId of_value(const Column& column, std::size_t row) const {
    if (column.is_masked(row)) return kMissingCategory;
    if (column.is_text()) return identify(column.text_at(row));
    CategoryId id = kMissingCategory;
    column.with_value_type([&]<class Value>(Value) {
      if (const auto value = column.at<Value>(row); !std::isnan(value)) id = identify(spell(value));
    });
    return id;
  }

  template <class Value>
  CategoryId of_number(const Column& column, std::size_t row) const {
    if (column.is_masked(row)) return kMissingCategory;
    const auto value = column.at<Value>(row);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    const std::size_t position = memo.numbers.insert(bits);
    if (position > memo.by_number.size()) memo.by_number.push_back(of_value(column, row));
    return memo.by_number[position - 1];
  }

  template <class Code>
  void read_codes(const Column& column, RowSelection rows, CategoryId* ids) const {
    // A memo of far more levels than there are rows would cost more to clear than it saves.
    const bool has_memo = memo.levels == column.levels.get() ||
                          rows.size() >= std::min<std::size_t>(column.level_count / 64, 256);
    if (has_memo && std::exchange(memo.levels, column.levels.get()) != column.levels.get()) {
      memo.by_code.assign(column.level_count, kMissingCategory);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto code = static_cast<std::int64_t>(column.at<Code>(rows[i]));
      CategoryId id = kMissingCategory;
      if (code >= 0 && !column.is_masked(rows[i])) {
        const auto level = static_cast<std::size_t>(code);
        if (level >= column.level_count) throw std::invalid_argument("a code names no category");
        CategoryId& known = has_memo ? memo.by_code[level] : id;
        if (known == kMissingCategory) known = of_value(*column.levels, level);
        id = known;
      }
      ids[i] = id;
    }
  }
};

template <class Identify>
void translate(const Column& column, RowSelection rows, CategoryMemo& memo,
               const Identify& identify, CategoryId* ids) {
  Translator<Identify>{memo, identify}(column, rows, ids);
}

}  // namespace

std::string level_text(double number) { return spell(number); }
std::string level_text(std::int64_t number) { return spell(number); }

CategoryId find_level(const Feature& feature, std::string_view text) {
  const CategoryId id = feature.levels.find(text);
  if (id != feature.levels.unseen() || !feature.levels_are_numbers) return id;
  const std::optional<std::string> level = respell(text);
  return level ? feature.levels.find(*level) : kMissingCategory;
}

void learn_categories(const Column& column, RowSelection rows, Feature& feature, CategoryId* ids) {
  const bool respells = feature.levels_are_numbers && !column.holds_numbers();
  const auto identify = [&](std::string_view text) {
    if (!respells) return feature.levels.insert(text);
    const std::optional<std::string> level = respell(text);
    return level ? feature.levels.insert(*level) : kMissingCategory;
  };
  CategoryMemo memo;
  translate(column, rows, memo, identify, ids);
  feature.levels_are_numbers |= column.holds_numbers() && feature.levels.size() > 0;
  feature.had_missing = std::find(ids, ids + rows.size(), kMissingCategory) != ids + rows.size();
}

void CategoryReader::read(RowSelection rows, CategoryId* ids) {
  translate(
      *column_, rows, memo_, [this](std::string_view text) { return find_level(*feature_, text); },
      ids);
}

}  // namespace tabbyboost
