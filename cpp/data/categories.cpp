#include "data/categories.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <type_traits>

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

/// The text of the number that `text` spells, or `text` itself.
std::string respell(std::string_view text) {
  const auto parses = [&](auto& number) {
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    return stream >> number && (stream >> std::ws).eof();
  };
  if (long long whole = 0; parses(whole)) return spell(whole);
  if (double number = 0; parses(number)) return spell(number);
  return std::string(text);
}

/// Writes the id of each row, calling `identify(text)` for each value that the memo lacks.
template <class Identify>
void translate(const Column& column, RowSelection rows, CategoryReader::Memo& memo,
               const Identify& identify, CategoryId* ids) {
  column.with_value_type([&]<class Value>(Value) {
    if (column.is_coded) {
      memo.ids.resize(column.levels.size(), kMissingCategory);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto code = static_cast<std::int64_t>(column.at<Value>(rows[i]));
        ids[i] = kMissingCategory;
        if (code < 0) continue;
        CategoryId& id = memo.ids.at(static_cast<std::size_t>(code));
        if (id == kMissingCategory) id = identify(column.levels[static_cast<std::size_t>(code)]);
        ids[i] = id;
      }
      return;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto value = column.at<Value>(rows[i]);
      ids[i] = kMissingCategory;
      if (column.is_masked(rows[i]) || std::isnan(value)) continue;
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof value);
      const std::size_t position = memo.numbers.insert(bits);
      if (position > memo.ids.size()) {
        memo.ids.push_back(identify(spell(value)));
      }
      ids[i] = memo.ids[position - 1];
    }
  });
}

}  // namespace

std::string level_text(double number) { return spell(number); }

void learn_categories(const Column& column, RowSelection rows, Feature& feature, CategoryId* ids) {
  feature.levels_are_numbers = !column.is_coded || column.levels_are_numbers;
  CategoryReader::Memo memo;
  translate(
      column, rows, memo, [&](std::string_view text) { return feature.levels.insert(text); }, ids);
}

void CategoryReader::read(RowSelection rows, CategoryId* ids) {
  const bool may_spell_numbers =
      feature_->levels_are_numbers && column_->is_coded && !column_->levels_are_numbers;
  const auto identify = [&](std::string_view text) {
    const CategoryId id = feature_->levels.find(text);
    const bool try_again = may_spell_numbers && id == feature_->levels.unseen();
    return try_again ? feature_->levels.find(respell(text)) : id;
  };
  translate(*column_, rows, memo_, identify, ids);
}

}  // namespace tabbyboost
