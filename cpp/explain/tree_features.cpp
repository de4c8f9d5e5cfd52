#include "explain/tree_features.h"

#include <algorithm>

namespace tabbyboost {

std::vector<FeatureIndex> split_features(const Model& model, const Split& split) {
  if (split.kind != SplitKind::kStatistic) return sources_of(model.features, split.source);
  const CategoryTable& category_table = model.category_tables[split.source];
  std::vector<FeatureIndex> features;
  const auto add_sources = [&](FeatureIndex feature) {
    for (const FeatureIndex input : sources_of(model.features, feature)) features.push_back(input);
  };
  std::ranges::for_each(category_table.features, add_sources);
  std::ranges::for_each(category_table.conditions, add_sources, &Split::source);
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

std::vector<TreeFeature> tree_features(const Model& model, std::span<const Split> splits) {
  std::vector<TreeFeature> found;
  found.reserve(splits.size());
  for (std::size_t depth = 0; depth < splits.size(); ++depth) {
    const auto note = [&](FeatureIndex feature) {
      const auto known = std::ranges::find(found, feature, &TreeFeature::feature);
      (known == found.end() ? found.emplace_back(TreeFeature{feature, 0}) : *known).split_mask |=
          std::size_t{1} << depth;
    };
    if (splits[depth].kind == SplitKind::kStatistic ||
        model.features[splits[depth].source].is_derived()) {
      std::ranges::for_each(split_features(model, splits[depth]), note);
    } else {
      note(splits[depth].source);
    }
  }
  return found;
}

}  // namespace tabbyboost
