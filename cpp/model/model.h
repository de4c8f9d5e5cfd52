// A trained ensemble of oblivious trees, as plain data. docs/model-format.md specifies each field.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/feature.h"
#include "model/link.h"
#include "model/row_sketch.h"

namespace tabbyboost {

inline constexpr std::size_t kMaxDepth = 16;
inline constexpr std::size_t kMaxOutputs = 10000;
inline constexpr std::size_t kMaxStatisticBorders = 255;

enum class SplitKind : std::uint8_t {
  kNumeric,    ///< Right if the value of feature `source`, less its origin, is above `border`.
  kOneHot,     ///< Right if feature `source` has the category `value`.
  kStatistic,  ///< Right if `statistic` of category table `source` is in a bin above `value`.
};

struct Split {
  SplitKind kind = SplitKind::kNumeric;
  bool missing_goes_right = false;
  std::uint32_t source = 0;
  std::uint32_t statistic = 0;
  std::uint32_t value = 0;
  double border = 0;

  /// For a numeric split, where the origin has been subtracted from the number.
  bool sends_right(double number) const {
    return std::isnan(number) ? missing_goes_right : number > border;
  }
};

enum class StatisticKind : std::uint8_t {
  kTargetMean,      ///< (Σ weight·target + prior_weight·prior) / (Σ weight + prior_weight)
  kClassFrequency,  ///< The same, where the target is whether a row is of class `target_class`.
  kCount,           ///< The number of rows, + prior_weight if it is below 10
  kImported,        ///< Another library computed it.
};

/// How one column of a category table was computed. Prediction needs only `unseen_bin`.
struct Statistic {
  StatisticKind kind = StatisticKind::kTargetMean;
  std::uint32_t target_class = 0;  ///< Or, for a mean, which of several targets.
  double prior = 0;
  double prior_weight = 0;
  std::vector<double> borders;
  std::uint8_t unseen_bin = 0;
};

/// The binned statistics of a categorical feature or of a combination.
///
/// A row's key starts with bit i set if `conditions[i]` sends it right. Each feature in turn then
/// multiplies the key by its `id_count()` and adds the row's category id. If the features are
/// hashed, the key is instead the top `kHashedKeyBits` of CatBoost's hash of their ids and the
/// outcomes.
struct CategoryTable {
  std::vector<Split> conditions;
  std::vector<FeatureIndex> features;
  std::vector<Statistic> statistics;
  std::vector<std::uint64_t> keys;  ///< Ascending. Keys with the unseen bins are left out.
  std::vector<std::uint8_t> bins;   ///< By key, then statistic.
};

/// What the caller stores with a model. No score depends on it.
struct Description {
  std::vector<std::string> class_names;
  bool refuses_unknown_categories = false;
  bool refuses_missing_numbers = false;
  std::string metadata;  ///< The caller's own text, such as parameters and metrics.
};

/// The raw score of output k is `bias[k] + scale * (the sum of the trees' leaves for k)`.
struct Model {
  std::vector<Feature> features;
  std::vector<CategoryTable> category_tables;

  std::vector<std::uint8_t> depths;
  std::vector<Split> splits;        ///< By tree. Split d of a tree sets bit d of the leaf index.
  std::vector<float> leaf_values;   ///< By tree, then output, then leaf.
  std::vector<float> leaf_weights;  ///< By tree, then leaf.
  std::vector<double> bias;
  double scale = 1;
  Link link = Link::kIdentity;

  RowSketch row_sketch;  ///< Of the rows whose labels are in category tables or scorers.
  Description about;

  std::span<const Feature> inputs() const { return inputs_of(features); }
  bool has_scorers() const { return std::ranges::any_of(features, &Feature::has_scorer); }
  /// Whether it has statistics or scorers, which make its own training rows look too easy.
  bool holds_labels() const { return !category_tables.empty() || has_scorers(); }
  std::size_t outputs() const { return bias.size(); }
};

/// The splits and leaves that come before a tree's.
struct TreePlace {
  std::size_t split = 0;
  std::size_t leaf = 0;
};

/// One for each tree, and then the totals.
std::vector<TreePlace> tree_places(const Model& model);

/// Records in a key the outcome of condition `index`. All conditions come before any category.
constexpr std::uint64_t key_with_condition(std::uint64_t key, std::size_t index, bool goes_right) {
  return key | std::uint64_t{goes_right} << index;
}

/// Appends to a key the category of its next feature, whose dictionary has `id_count` ids.
constexpr std::uint64_t key_with_category(std::uint64_t key, std::size_t id_count, CategoryId id) {
  return key * id_count + id;
}

/// The reverse of forming a key. Writes the category ids that a key is made of, and returns the
/// outcomes of its conditions.
std::uint64_t split_key(std::span<const Feature> features, const CategoryTable& category_table,
                        std::uint64_t key, std::span<CategoryId> ids);

/// The number of possible keys of a category table, or nothing if they do not fit in 64 bits.
std::optional<std::uint64_t> key_space(std::span<const Feature> features,
                                       std::span<const FeatureIndex> members,
                                       std::size_t conditions);

/// Throws std::invalid_argument unless every index and size in the model is consistent.
void validate(const Model& model);

}  // namespace tabbyboost
