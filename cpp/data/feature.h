// What trees split on: one of the caller's columns, or a number that is derived from those. A list
// of features starts with all the inputs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/column.h"
#include "data/dictionary.h"
#include "data/reading.h"

namespace tabbyboost {

using FeatureIndex = std::uint32_t;

inline constexpr std::size_t kMaxFeatures = 1'000'000;
inline constexpr std::size_t kMaxLevelBytes = 1'000'000;

struct Scorer;

enum class Operation : std::uint8_t {
  kTimeOfDay,
  kWeekday,
  kDayOfMonth,
  kDayOfYear,
  kMonth,
  kDaysBetween,
  kNumber,  ///< The number that a category spells.
  kRank,    ///< A category's place among the derived feature's own levels.
  // These are formulas, of the numbers a and b. derived/formulas.h defines them.
  kDifference,
  kSum,
  kProduct,
  kRatio,
  kLessMean,
  kExactValue,
  // These need a scorer.
  kScore,
  kWordCount,
  kHasWord,
};

struct Derivation {
  Operation operation = Operation::kTimeOfDay;
  std::vector<FeatureIndex> inputs = {};
  std::shared_ptr<const Scorer> scorer = {};  ///< The features that share one lie together.
  std::uint32_t item = 0;                     ///< Which of its scores or words.
  std::vector<double> constants = {};         ///< Of a formula.

  bool operator==(const Derivation&) const = default;
};

/// Names a formula, without the constants that it learns from the rows.
struct Formula {
  Operation operation = Operation::kDifference;
  std::vector<FeatureIndex> inputs = {};

  bool operator==(const Formula&) const = default;
};

struct Feature {
  std::string name;
  bool is_categorical = false;
  bool is_ignored = false;   ///< Then the column is never read.
  bool had_missing = false;  ///< In training.
  double origin = 0;         ///< Numeric: subtracted from each value before it meets a border.
  Dictionary levels = {};
  bool levels_are_numbers = false;  ///< Then text that spells a number is read as that number.
  /// Whether categories are known by CatBoost's hash of their text. Any levels then spell hashes,
  /// and `levels_are_numbers` says that True and False are hashed as 1 and 0.
  bool is_hashed = false;
  Reading reading = {};
  Derivation derivation = {};

  bool is_derived() const { return !derivation.inputs.empty(); }
  bool is_formula() const {
    return derivation.operation >= Operation::kDifference &&
           derivation.operation <= Operation::kExactValue;
  }
  bool has_hashes_for_ids() const { return is_hashed && levels.size() == 0; }
  bool has_scorer() const { return derivation.scorer != nullptr; }
  /// Whether trees may split on it, and not just on what is derived from it.
  bool has_own_values() const { return is_categorical || !reading.is_scored(); }
  /// Whether an input is needed for a prediction.
  bool is_read() const { return !is_ignored && !reading.is_unused; }
  /// The id that a missing value gets. If training met none, but met a level such as "" or "nan",
  /// it is that level's id, since that is how a missing value looks once it is written as text.
  CategoryId missing_id() const {
    const CategoryId id = had_missing ? kMissingCategory : levels.find_value("");
    return id == levels.unseen() ? kMissingCategory : id;
  }
  bool is_unknown(CategoryId id) const {
    // Any text can be scored, and a number needs no level.
    if (is_hashed || reading.is_scored() || (reading.is_also_number && levels.size() == 0))
      return false;
    return id == levels.unseen() || (id == kMissingCategory && !had_missing);
  }
};

Feature derived_feature(std::string name, Derivation derivation);

/// The input's name, kind and reading, with nothing that was learned of its values.
Feature without_values(const Feature& input);

/// The features that are not derived.
std::span<const Feature> inputs_of(std::span<const Feature> features);

/// How many features come before the formulas, which are the last ones during a fit.
std::size_t count_without_formulas(std::span<const Feature> features);

/// The inputs that a feature is made from: itself, unless it is derived.
std::vector<FeatureIndex> sources_of(std::span<const Feature> features, FeatureIndex index);

/// Throws std::invalid_argument unless the table's columns can be read as these features.
void check_columns(const Table& table, std::span<const Feature> features);

}  // namespace tabbyboost
