#include "model/model_file.h"

#include <initializer_list>
#include <utility>

#include "support/archive.h"
#include "support/sections.h"

namespace tabbyboost {

constexpr FileKind kModelFile{{"\x89TBM\r\n\x1a\n", 8}, kFormatVersion, 1, "model"};
constexpr std::uint32_t kFirstVersionWithSections = 2;

static void transfer(Writer& file, const Dictionary& levels) {
  file.varint(levels.size());
  for (CategoryId id = 1; id <= levels.size(); ++id) file(levels.level(id));
}
static void transfer(Reader& file, Dictionary& levels) {
  const std::size_t count = file.count(1);
  levels.reserve(count);
  for (std::size_t id = 1; id <= count; ++id) {
    if (levels.insert(file.take(file.count(1))) != id) file.fail();
  }
}
static void transfer(auto& file, MaybeConst<Feature> auto& feature) {
  file(feature.name, feature.is_categorical, feature.is_ignored, feature.had_missing,
       feature.origin, feature.levels_are_numbers, feature.levels);
}
static void transfer(auto& file, MaybeConst<Split> auto& split) {
  file(split.kind, split.source);
  if (split.kind == SplitKind::kNumeric) file(split.border, split.missing_goes_right);
  if (split.kind == SplitKind::kOneHot) file(split.value);
  if (split.kind == SplitKind::kStatistic) file(split.statistic, split.value);
}
static void transfer(auto& file, MaybeConst<Statistic> auto& statistic) {
  file(statistic.kind, statistic.target_class, statistic.prior, statistic.prior_weight,
       statistic.borders, statistic.unseen_bin);
}
static void transfer(auto& file, MaybeConst<CategoryTable> auto& category_table) {
  file(category_table.conditions, category_table.features, category_table.statistics);
  file.ascending(category_table.keys);
  file(category_table.bins);
}
/// The body, which is the same in every version. New fields go in a section.
static void transfer(auto& file, MaybeConst<Model> auto& model) {
  file(model.features, model.category_tables, model.depths, model.splits, model.leaf_values,
       model.leaf_weights, model.bias, model.scale, model.link, model.row_sketch,
       model.about.class_names, model.about.refuses_unknown_categories,
       model.about.refuses_missing_numbers, model.about.metadata);
}

/// To add a section, add an entry like this one, and specify it in docs/model-format.md:
///
///     {"linear", SectionNeed::kRequired, [](const Model& model) { return !model.linear.empty(); },
///      [](auto& file, auto& model) { file(model.linear); }},
const std::initializer_list<Section<Model>> kSections = {};

std::string serialize(const Model& model) {
  Writer file(kModelFile);
  file(model);
  write_sections<Model>(file, kSections, model);
  return std::move(file).finish();
}

bool starts_like_a_model(std::string_view bytes) { return bytes.starts_with(kModelFile.magic); }

Model deserialize(std::string_view file) {
  Reader reader(kModelFile, file);
  Model model;
  reader(model);
  if (reader.version() >= kFirstVersionWithSections) read_sections<Model>(reader, kSections, model);
  reader.finish();
  validate(model);
  return model;
}

}  // namespace tabbyboost
