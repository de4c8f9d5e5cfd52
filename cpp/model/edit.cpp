#include "model/edit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>

#include "data/categories.h"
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
  const std::string plain = respell(levels.level(id)).value_or(std::string(levels.level(id)));
  const auto other = levels.by_plain_spelling().find(plain);
  return !plain.empty() && levels.find_value(plain) == id &&
         (other == levels.by_plain_spelling().end() || other->second == id);
}

/// Returns the sum's id for each of the part's. A value that the models so far read as one of their
/// levels becomes that level, since a level of its own would hide it from their trees.
std::vector<CategoryId> merge_levels(const Feature& part, Feature& merged) {
  std::vector<CategoryId> ids = {kMissingCategory};
  if (part.had_missing && !part.is_ignored) {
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

Renumbering merge_features(const Model& part, Model& sum) {
  std::map<std::string, FeatureIndex> index_of;
  for (const Feature& feature : sum.features) index_of.emplace(feature.name, index_of.size());
  Renumbering places;
  for (const Feature& feature : part.features) {
    const auto [known, is_new] = index_of.emplace(feature.name, sum.features.size());
    Feature& merged = is_new ? sum.features.emplace_back(feature) : sum.features[known->second];
    if (merged.is_ignored) merged = feature;
    if (!feature.is_ignored && merged.is_categorical != feature.is_categorical) {
      throw std::invalid_argument("column '" + feature.name +
                                  "' is categorical in one model and numeric in another");
    }
    places.features.push_back(known->second);
    places.ids.push_back(merge_levels(feature, merged));
  }
  return places;
}

Split renumber(Split split, const Model& part, const Renumbering& places, const Model& sum) {
  if (split.kind == SplitKind::kStatistic) {
    split.source += static_cast<std::uint32_t>(sum.category_tables.size());
    return split;
  }
  const FeatureIndex source = std::exchange(split.source, places.features[split.source]);
  split.value = places.ids[source][split.value];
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
  return slice;
}

Model sum_models(std::span<const Model* const> models, std::span<const double> weights) {
  Model sum;
  sum.link = models.front()->link;
  sum.bias.resize(models.front()->outputs());
  sum.scale = 0;
  std::vector<Renumbering> places;
  for (const Model* part : models) {
    if (part->link != sum.link || part->outputs() != sum.outputs()) {
      throw std::invalid_argument("the models' losses give different kinds of prediction");
    }
    places.push_back(merge_features(*part, sum));
    sum.scale = std::max(sum.scale, std::abs(part->scale));
  }
  if (sum.scale == 0) sum.scale = 1;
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
