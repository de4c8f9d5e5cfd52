#include "data/categories.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

#include "data/city_hash.h"
#include "data/parse_number.h"
#include "data/sentinels.h"
#include "data/unicode.h"

namespace tabbyboost {
namespace {

/// Gives each row of a column its id, calling `identify(text)` for the values that the memo lacks.
template <class Identify>
struct Translator {
  CategoryMemo& memo;
  Identify identify;

  void operator()(const Column& column, RowSelection rows, CategoryId* ids) const {
    if (column.first_piece().stored_rows)
      throw std::invalid_argument("categories cannot be sparse");
    column.for_each_piece(rows, [&](const Column& piece, RowSelection own, std::size_t before) {
      if (piece.is_text() || piece.holds_cells()) {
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
    if (column.holds_times()) {
      const Cell cell = cell_at(column, row);
      if (cell.is_missing() || cell.kind == CellKind::kVector) return kMissingCategory;
      return cell.kind == CellKind::kText ? identify(cell.text()) : identify(spell(cell));
    }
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

/// Finds a level that was learned as a float32 and arrives as a double, or the reverse. The two are
/// spelled differently: the float32 0.1 is "0.1", but as a double it is "0.10000000149011612".
CategoryId find_at_other_precision(const Dictionary& levels, std::string_view plain) {
  const auto number = plain.find_first_of(".e") == plain.npos ? std::nullopt : parse_finite(plain);
  if (!number || !(std::abs(*number) < 1e30)) return levels.unseen();
  const auto narrow = static_cast<float>(*number);
  if (narrow == *number) return levels.find_value(spell(narrow));
  return spell(narrow) == plain ? levels.find_value(spell(double{narrow})) : levels.unseen();
}

/// Finds the level that spells the same value, such as a number, in any way.
CategoryId find_by_value(const Feature& feature, std::string_view text) {
  CategoryId id = feature.levels.find_value(text);
  if (id != feature.levels.unseen()) return id;
  // A column of text may hold codes, so a new "007" is not the known "7".
  if (!feature.levels_are_numbers && !text.empty() && !spells_boolean(text)) return id;
  const std::optional<std::string> plain = respell(text);
  if (plain && plain->empty()) return feature.missing_id();
  if (plain) id = feature.levels.find_value(*plain);
  return id != feature.levels.unseen()
             ? id
             : find_at_other_precision(feature.levels, plain ? *plain : text);
}

void read_computed_ids(const Column& column, RowSelection rows, CategoryId* ids) {
  std::array<double, kTileRows> numbers;
  for (std::size_t tile = 0; tile < ceil_div(rows.size(), kTileRows); ++tile) {
    const Range own = nth_block(tile, kTileRows, rows.size());
    read_numbers(column, rows.slice(own), 0, numbers.data());
    std::copy_n(numbers.data(), own.size(), ids + own.begin);
  }
}

}  // namespace

CategoryId find_level(const Feature& feature, std::string_view text) {
  if (feature.is_hashed) {
    if (feature.levels_are_numbers && (text == "True" || text == "False"))
      text = text == "True" ? "1" : "0";
    const auto hash = static_cast<CategoryId>(city_hash(text));
    return feature.has_hashes_for_ids() ? hash : feature.levels.find(spell(hash));
  }
  const Dictionary& levels = feature.levels;
  CategoryId id = levels.find(text);
  if (id != levels.unseen()) return id;
  if (!feature.reading.is_lenient) return find_by_value(feature, text);
  const std::string_view bare = trim(text);
  if (bare.empty()) {
    id = levels.find_loosely(bare);
    return id != levels.unseen() ? id : feature.missing_id();
  }
  id = find_by_value(feature, bare);
  return id != levels.unseen() ? id : levels.find_loosely(bare);
}

CategoryId find_category(const Feature& feature, Cell cell) {
  if (cell.kind == CellKind::kText) return find_level(feature, cell.text());
  return cell.is_missing() ? feature.missing_id() : find_level(feature, spell(cell));
}

void learn_categories(const Column& column, RowSelection rows, Feature& feature, CategoryId* ids) {
  const bool respells = feature.levels_are_numbers && !column.holds_numbers();
  const auto identify = [&](std::string_view text) {
    if (text.size() > kMaxLevelBytes) {
      throw std::invalid_argument(
          (feature.name.empty() ? "a value" : "a value of column '" + feature.name + "'") +
          " has " + std::to_string(text.size()) + " bytes, and the limit is " +
          std::to_string(kMaxLevelBytes));
    }
    const std::optional<std::string> plain = respells ? respell(text) : std::nullopt;
    if (!plain) return feature.levels.insert(text);
    return plain->empty() ? kMissingCategory : feature.levels.insert(*plain);
  };
  CategoryMemo memo;
  if (feature.is_formula()) read_computed_ids(column, rows, ids);
  if (!feature.is_formula()) translate(column, rows, memo, identify, ids);
  feature.levels_are_numbers |= column.holds_numbers() && feature.levels.size() > 0;
  feature.had_missing = std::find(ids, ids + rows.size(), kMissingCategory) != ids + rows.size();
}

void CategoryReader::read(RowSelection rows, CategoryId* ids) {
  if (feature_->is_formula()) return read_computed_ids(*column_, rows, ids);
  const auto identify = [this](std::string_view text) { return find_level(*feature_, text); };
  translate(*column_, rows, memo_, identify, ids);
  if (missing_id_ != kMissingCategory)
    std::replace(ids, ids + rows.size(), kMissingCategory, missing_id_);
}

}  // namespace tabbyboost
