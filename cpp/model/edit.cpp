#include "model/edit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "data/categories.h"
#include "model/prune.h"
#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

/// Where one model's features, and their category ids, are in a sum.
struct Renumbering {
  std::vector<FeatureIndex> features;
  std::vector<std::vector<CategoryId>> ids;
};

/// Whether level `id` is the feature's only spelling of its value, and `rival` is not a level of
/// the feature. Only then can it be merged with `rival` without joining two of the feature's
/// levels.
bool is_only_spelling(const Feature& feature, CategoryId id, std::string_view rival) {
  const Dictionary& levels = feature.levels;
  if (levels.find(rival) != levels.unseen()) return false;
  if (feature.reading.is_lenient && levels.find_loosely(levels.level(id)) != id) return false;
  const std::string plain = respell(levels.level(id)).value_or(std::string(levels.level(id)));
  const auto other = levels.by_plain_spelling().find(plain);
  return !plain.empty() && levels.find_value(plain) == id &&
         (other == levels.by_plain_spelling().end() || other->second == id);
}

/// Returns the sum's id for each of the part's. A value that the models so far read as one of their
/// levels becomes that level, since a level of its own would hide it from their trees.
std::vector<CategoryId> merge_levels(const Feature& part, Feature& merged) {
  std::vector<CategoryId> ids = {kMissingCategory};
  if (part.is_hashed) {
    merged.levels_are_numbers |= part.levels_are_numbers;
    for (CategoryId id = 1; id <= part.levels.size(); ++id)
      ids.push_back(merged.levels.insert(part.levels.level(id)));
    return ids;
  }
  if (part.had_missing) {
    if (!part.levels.by_plain_spelling().contains("")) ids[0] = merged.missing_id();
    merged.had_missing |= ids[0] == kMissingCategory;
  }
  merged.levels_are_numbers |= part.levels_are_numbers;
  const CategoryId earlier = merged.levels.size();
  for (CategoryId id = 1; id <= part.levels.size(); ++id) {
    const std::string_view level = part.levels.level(id);
    const CategoryId read = find_level(merged, level);
    if (read == kMissingCategory && merged.had_missing && id == part.missing_id()) {
      ids.push_back(read);
      continue;
    }
    const bool is_respelled = read != kMissingCategory && read <= earlier &&
                              is_only_spelling(part, id, merged.levels.level(read));
    ids.push_back(is_respelled ? read : merged.levels.insert(level));
  }
  return ids;
}

/// Takes the other model's setting where this one has the default, and tells whether they agree.
template <class Setting>
bool agree_on(Setting& own, const Setting& other) {
  if (own == Setting{}) own = other;
  return own == other || other == Setting{};
}

void merge_reading(const Feature& part, Feature& merged) {
  const auto require = [&](bool holds, const std::string& difference) {
    if (!holds) throw std::invalid_argument("column '" + part.name + "' " + difference);
  };
  const Reading& other = part.reading;
  Reading& own = merged.reading;
  require(merged.is_categorical == part.is_categorical,
          "is categorical in one model and numeric in another");
  require(merged.is_hashed == part.is_hashed,
          "has hashed categories in one model only; give from_catboost the training rows as data");
  const std::string contents = std::string("holds ") + name_of(own.content) +
                               " in one model, and " + name_of(other.content) + " in another";
  require(own.is_scored() == other.is_scored() && agree_on(own.content, other.content), contents);
  require(agree_on(own.dimension, other.dimension), "holds vectors of another size in each model");
  require(agree_on(own.format, other.format) && agree_on(own.unit, other.unit),
          "is spelled in one format or currency in one model, and otherwise in another");
  require(agree_on(own.zone, other.zone), "is in one time zone in one model, and not in another");
  own.is_lenient &= other.is_lenient;
  own.may_be_absent &= other.may_be_absent;
  own.has_thousands_points |= other.has_thousands_points;
  own.is_also_number |= other.is_also_number;
  own.days = std::max(own.days, other.days);
  if (own.order.empty()) own.order = other.order;
  for (const std::string& stray : other.strays) {
    if (std::ranges::find(own.strays, stray) == own.strays.end()) own.strays.push_back(stray);
  }
}

bool has_values(const Feature& input) {
  return input.is_read() && input.reading.content != Content::kBlank;
}

/// Matches the inputs by name. They get their levels later.
void merge_inputs(const Model& part, std::vector<Feature>& sum, Renumbering& places) {
  std::map<std::string, FeatureIndex> index_of;
  for (const Feature& feature : sum) index_of.emplace(feature.name, index_of.size());
  for (const Feature& feature : part.inputs()) {
    const auto [known, is_new] = index_of.emplace(feature.name, sum.size());
    Feature& merged = is_new ? sum.emplace_back() : sum[known->second];
    places.features.push_back(known->second);
    if (is_new || merged.is_ignored || (!has_values(merged) && has_values(feature))) {
      merged = without_values(feature);
      merged.origin = feature.origin;
    }
    if (!has_values(feature)) continue;
    merge_reading(feature, merged);
    // Where one model reads a missing value as a level such as "nan", all must.
    if (feature.missing_id() != kMissingCategory && merged.missing_id() == kMissingCategory)
      merged.levels.insert(feature.levels.level(feature.missing_id()));
  }
}

FeatureIndex merge_derived(Feature derived, const Renumbering& places, std::vector<Feature>& sum) {
  Derivation& how = derived.derivation;
  if (how.operation == Operation::kLessMean) {
    const std::vector<CategoryId>& ids = places.ids[how.inputs.back()];
    std::vector<double> means(std::ranges::max(ids) + std::size_t{2}, how.constants.back());
    for (std::size_t id = 0; id < std::min(ids.size(), how.constants.size()); ++id)
      means[ids[id]] = how.constants[id];
    how.constants = std::move(means);
  }
  for (FeatureIndex& input : how.inputs) input = places.features[input];
  // Ranks may differ in their levels, and the features of a scorer must stay together.
  const bool can_be_shared = !derived.has_scorer() && derived.levels.size() == 0;
  auto same = std::ranges::find(sum, derived.derivation, &Feature::derivation);
  if (!can_be_shared || same == sum.end()) same = sum.insert(sum.end(), std::move(derived));
  return static_cast<FeatureIndex>(same - sum.begin());
}

std::vector<Renumbering> merge_features(std::span<const Model* const> models,
                                        std::vector<Feature>& sum) {
  std::vector<Renumbering> all(models.size());
  for (std::size_t index = 0; index < models.size(); ++index)
    merge_inputs(*models[index], sum, all[index]);
  for (std::size_t index = 0; index < models.size(); ++index) {
    Renumbering& places = all[index];
    for (const Feature& feature : models[index]->features) {
      if (feature.is_derived()) places.features.push_back(merge_derived(feature, places, sum));
      Feature& merged = sum[places.features[places.ids.size()]];
      std::vector<CategoryId>& ids = places.ids.emplace_back(feature.levels.id_count());
      if (feature.is_derived()) std::iota(ids.begin(), ids.end(), CategoryId{0});
      if (!feature.is_derived() && has_values(feature)) ids = merge_levels(feature, merged);
    }
  }
  return all;
}

void require_alike_hashes(const Model& part, const Renumbering& places, const Model& sum) {
  for (std::size_t index = 0; index < part.features.size(); ++index) {
    const Feature& feature = part.features[index];
    if (feature.has_hashes_for_ids() == sum.features[places.features[index]].has_hashes_for_ids())
      continue;
    throw std::invalid_argument(
        "the models key column '" + feature.name +
        "' in different ways; give from_catboost the training rows as data");
  }
}

Split renumber(Split split, const Model& part, const Renumbering& places, const Model& sum) {
  if (split.kind == SplitKind::kStatistic) {
    split.source += static_cast<std::uint32_t>(sum.category_tables.size());
    return split;
  }
  const FeatureIndex source = std::exchange(split.source, places.features[split.source]);
  if (!part.features[source].has_hashes_for_ids()) split.value = places.ids[source][split.value];
  split.border += part.features[source].origin - sum.features[split.source].origin;
  return split;
}

CategoryTable renumber(const CategoryTable& category_table, const Model& part,
                       const Renumbering& places, const Model& sum) {
  CategoryTable moved{{}, {}, category_table.statistics, {}, {}};
  for (const Split& split : category_table.conditions) {
    moved.conditions.push_back(renumber(split, part, places, sum));
  }
  for (const FeatureIndex feature : category_table.features) {
    moved.features.push_back(places.features[feature]);
  }
  if (!moved.features.empty() && sum.features[moved.features.front()].has_hashes_for_ids()) {
    moved.keys = category_table.keys;
    moved.bins = category_table.bins;
    return moved;
  }
  if (!key_space(sum.features, moved.features, moved.conditions.size())) {
    throw std::invalid_argument("the models' categories together are too many for a combination");
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> entries;
  std::vector<CategoryId> ids(category_table.features.size());
  for (std::size_t entry = 0; entry < category_table.keys.size(); ++entry) {
    std::uint64_t key = split_key(part.features, category_table, category_table.keys[entry], ids);
    for (std::size_t member = 0; member < ids.size(); ++member) {
      const Dictionary& levels = sum.features[moved.features[member]].levels;
      const std::vector<CategoryId>& new_ids = places.ids[category_table.features[member]];
      key =
          key_with_category(key, levels.id_count(),
                            ids[member] < new_ids.size() ? new_ids[ids[member]] : levels.unseen());
    }
    entries.emplace_back(key, entry);
  }
  radix_sort(entries, [](const auto& entry) { return entry.first; });
  const std::size_t width = category_table.statistics.size();
  for (const auto& [key, entry] : entries) {
    moved.keys.push_back(key);
    const std::uint8_t* bins = &category_table.bins[entry * width];
    moved.bins.insert(moved.bins.end(), bins, bins + width);
  }
  return moved;
}

template <class T>
std::vector<T> elements(const std::vector<T>& all, std::size_t begin, std::size_t end) {
  return {all.data() + begin, all.data() + end};
}

}  // namespace

Model slice_trees(const Model& model, Range trees) {
  const std::vector<TreePlace> places = tree_places(model);
  const TreePlace first = places.at(trees.begin);
  const TreePlace end = places.at(trees.end);
  Model slice;
  slice.features = model.features;
  slice.depths = elements(model.depths, trees.begin, trees.end);
  slice.splits = elements(model.splits, first.split, end.split);
  slice.leaf_values =
      elements(model.leaf_values, first.leaf * model.outputs(), end.leaf * model.outputs());
  slice.leaf_weights = elements(model.leaf_weights, first.leaf, end.leaf);
  slice.bias = trees.begin == 0 ? model.bias : std::vector<double>(model.outputs());
  slice.scale = model.scale;
  slice.link = model.link;
  slice.row_sketch = model.row_sketch;
  std::map<std::uint32_t, std::uint32_t> kept;
  for (Split& split : slice.splits) {
    if (split.kind != SplitKind::kStatistic) continue;
    const auto [known, is_new] = kept.emplace(split.source, slice.category_tables.size());
    if (is_new) slice.category_tables.push_back(model.category_tables[split.source]);
    split.source = known->second;
  }
  drop_unused(slice);
  return slice;
}

Model sum_models(std::span<const Model* const> models, std::span<const double> weights) {
  Model sum;
  sum.link = models.front()->link;
  sum.bias.resize(models.front()->outputs());
  sum.scale = 0;
  const std::vector<Renumbering> places = merge_features(models, sum.features);
  for (const Model* part : models) {
    if (part->link != sum.link || part->outputs() != sum.outputs()) {
      throw std::invalid_argument("the models' losses give different kinds of prediction");
    }
    sum.scale = std::max(sum.scale, std::abs(part->scale));
  }
  if (sum.scale == 0) sum.scale = 1;
  for (std::size_t index = 0; index < models.size(); ++index)
    require_alike_hashes(*models[index], places[index], sum);
  for (std::size_t index = 0; index < models.size(); ++index) {
    const Model& part = *models[index];
    for (const Split& split : part.splits) {
      sum.splits.push_back(renumber(split, part, places[index], sum));
    }
    for (const CategoryTable& category_table : part.category_tables) {
      sum.category_tables.push_back(renumber(category_table, part, places[index], sum));
    }
    const double factor = weights[index] * (part.scale / sum.scale);
    for (const float value : part.leaf_values) {
      sum.leaf_values.push_back(static_cast<float>(value * factor));
    }
    sum.depths.insert(sum.depths.end(), part.depths.begin(), part.depths.end());
    sum.leaf_weights.insert(sum.leaf_weights.end(), part.leaf_weights.begin(),
                            part.leaf_weights.end());
    for (std::size_t output = 0; output < sum.outputs(); ++output) {
      sum.bias[output] += weights[index] * part.bias[output];
    }
    sum.row_sketch = merge_sketches(sum.row_sketch, part.row_sketch);
  }
  return sum;
}

}  // namespace tabbyboost
