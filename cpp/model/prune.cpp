#include "model/prune.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "derived/scorer.h"

namespace tabbyboost {
namespace {

/// Calls `work(index)` wherever a split or a category table names a feature.
template <class Work>
void for_each_use(Model& model, const Work& work) {
  for (Split& split : model.splits) {
    if (split.kind != SplitKind::kStatistic) work(split.source);
  }
  for (CategoryTable& category_table : model.category_tables) {
    for (Split& condition : category_table.conditions) work(condition.source);
    for (FeatureIndex& feature : category_table.features) work(feature);
  }
}

/// What is left tells only what kind of column it was.
void forget(Feature& input) {
  input = without_values(input);
  Reading& reading = input.reading;
  reading.is_unused = true;
  reading.is_also_number = false;
  reading.strays.clear();
  reading.order.clear();
  reading.zone = Zone();
  reading.days = 0;
}

/// A count of words needs no vocabulary.
void drop_idle_scorers(std::span<Feature> derived) {
  while (!derived.empty()) {
    const std::size_t size = first_run(derived).size();
    Derivation& how = derived.front().derivation;
    if (size == 1 && how.operation == Operation::kWordCount)
      how.scorer = std::make_shared<const Scorer>();
    derived = derived.subspan(size);
  }
}

}  // namespace

void drop_unused(Model& model) {
  std::vector<Feature>& features = model.features;
  const std::size_t inputs = model.inputs().size();
  std::vector<bool> is_split(features.size());
  for_each_use(model, [&](FeatureIndex index) { is_split[index] = true; });
  for (std::size_t index = inputs; index < features.size(); ++index) {
    // A mean by a category needs its levels, as a split does.
    const Derivation& how = features[index].derivation;
    if (is_split[index] && how.operation == Operation::kLessMean)
      is_split[how.inputs.back()] = true;
  }

  std::vector<bool> is_source(inputs);
  std::vector<FeatureIndex> places(features.size());
  FeatureIndex kept = 0;
  for (FeatureIndex index = 0; index < features.size(); ++index) {
    if (index >= inputs && !is_split[index]) continue;
    for (const FeatureIndex input : features[index].derivation.inputs) is_source[input] = true;
    if (kept != index) features[kept] = std::move(features[index]);
    places[index] = kept++;
  }
  features.resize(kept);
  for_each_use(model, [&](FeatureIndex& index) { index = places[index]; });
  drop_idle_scorers(std::span(features).subspan(inputs));

  for (std::size_t index = 0; index < inputs; ++index) {
    Feature& input = features[index];
    // A model in format 1, or an imported one, goes on reading all its columns.
    if (is_split[index] || !input.reading.is_lenient) continue;
    if (!is_source[index]) forget(input);
    if (input.reading.is_also_number || input.reading.is_scored()) input.levels = {};
  }
}

}  // namespace tabbyboost
