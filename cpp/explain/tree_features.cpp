#include "explain/tree_features.h"

#include <algorithm>

namespace tabbyboost {

std::vector<FeatureIndex> split_features(const Model& model, const Split& split) {
  if (split.kind != SplitKind::kStatistic) return {split.source};
  const CategoryTable& table = model.tables[split.source];
  std::vector<FeatureIndex> features = table.features;
  for (const Split& condition : table.conditions) features.push_back(condition.source);
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

std::vector<TreeFeature> tree_features(const Model& model, std::span<const Split> splits) {
  std::vector<TreeFeature> found;
  found.reserve(splits.size());
  for (std::size_t level = 0; level < splits.size(); ++level) {
    const auto note = [&](FeatureIndex feature) {
      const auto known = std::ranges::find(found, feature, &TreeFeature::feature);
      (known == found.end() ? found.emplace_back(TreeFeature{feature, 0}) : *known).levels |=
          std::size_t{1} << level;
    };
    if (splits[level].kind == SplitKind::kStatistic) {
      std::ranges::for_each(split_features(model, splits[level]), note);
    } else {
      note(splits[level].source);
    }
  }
  return found;
}

}  // namespace tabbyboost
