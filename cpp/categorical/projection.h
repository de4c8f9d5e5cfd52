// A projection is what defines the categories of a statistic: one categorical feature, or a
// combination of several with the outcomes of numeric and one-hot splits.
#pragma once

#include <compare>
#include <cstddef>
#include <mutex>
#include <tuple>
#include <vector>

#include "data/binned_table.h"
#include "model/model.h"

namespace tabbyboost {

/// A split on a numeric or one-hot column.
struct Condition {
  FeatureIndex feature = 0;
  BinTest test = {};

  auto fields() const { return std::tie(feature, test.low, test.high, test.inside_goes_right); }
  bool operator==(const Condition& other) const { return fields() == other.fields(); }
  std::strong_ordering operator<=>(const Condition& other) const {
    return fields() <=> other.fields();
  }

  /// The same split, on raw values.
  Split to_split(const BinnedTable& table) const;
};

struct Projection {
  std::vector<FeatureIndex> features;  ///< Ascending.
  std::vector<Condition> conditions;   ///< Ascending.

  auto operator<=>(const Projection&) const = default;

  /// What `max_ctr_complexity` limits. All the conditions together count as one feature.
  std::size_t complexity() const { return features.size() + (conditions.empty() ? 0 : 1); }
  Projection with(FeatureIndex feature) const;
  Projection with(Condition condition) const;
};

/// An id for each row, equal where the rows agree on a projection. Some ids may be unused.
struct RowIds {
  const CategoryId* ids = nullptr;
  std::size_t count = 0;
};

inline constexpr std::uint64_t kNoKey = ~std::uint64_t{0};

/// For each id, its key as `CategoryTable` defines it (`kNoKey` if no row has the id), and the
/// number of training rows that have it.
struct KeyCounts {
  Buffer<std::uint64_t> keys;
  Buffer<double> counts;
};

/// Forms the ids of combinations from those of their parts, with no hashing. Thread-safe.
class IdCombiner {
 public:
  explicit IdCombiner(const BinnedTable& table) : table_(table), by_level_(table.columns.size()) {}

  RowIds of_feature(FeatureIndex feature) const;
  /// Bit i of a row's id is the outcome of condition i.
  RowIds of_conditions(ThreadPool& pool, std::span<const Condition> conditions,
                       CategoryId* ids) const;
  /// The ids of `base` joined with a feature. `ids` may be the base's own array.
  RowIds extend(ThreadPool& pool, RowIds base, FeatureIndex feature,
                std::vector<Buffer<CategoryId>>& spaces, CategoryId* ids) const;

  KeyCounts count_keys(const Projection& projection, RowIds ids) const;

 private:
  /// The rows sorted by a feature's level, made when first needed.
  struct RowsByLevel {
    std::once_flag made;
    Buffer<RowIndex> rows;
    std::vector<RowIndex> ends;
  };
  const RowsByLevel& rows_by_level(FeatureIndex feature) const;
  CategoryId number_pairs(RowIds base, const RowsByLevel& sorted, Range levels,
                          Buffer<CategoryId>& space, CategoryId* ids) const;

  const BinnedTable& table_;
  mutable std::vector<RowsByLevel> by_level_;
};

}  // namespace tabbyboost
