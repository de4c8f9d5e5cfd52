#include "model/model_file.h"

#include <initializer_list>
#include <memory>
#include <utility>

#include "derived/scorer.h"
#include "support/archive.h"
#include "support/sections.h"

namespace tabbyboost {

constexpr FileKind kModelFile{{"\x89TBM\r\n\x1a\n", 8}, kFormatVersion, 1, "model"};
constexpr FileKind kReadingFile{{"\x89TBR\r\n\x1a\n", 8}, 1, 1, "reading"};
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

static void transfer(auto& file, MaybeConst<Reading> auto& reading) {
  file(reading.content, reading.is_lenient, reading.is_unused, reading.may_be_absent,
       reading.format, reading.unit, reading.has_thousands_points, reading.strays,
       reading.zone.kind, reading.zone.changes, reading.zone.offsets, reading.days,
       reading.is_also_number, reading.order, reading.dimension);
}
static void transfer(Writer& file, const Vocabulary& vocabulary) {
  file.varint(vocabulary.words().size());
  for (Term word = 0; word < vocabulary.words().size(); ++word) file(vocabulary.words()[word]);
  file(vocabulary.pairs());
}
static void transfer(Reader& file, Vocabulary& vocabulary) {
  for (std::size_t left = file.count(1); left > 0; --left) {
    if (!vocabulary.add_word(file.take(file.count(1)))) file.fail();
  }
  std::vector<std::uint64_t> pairs;
  file(pairs);
  for (const std::uint64_t pair : pairs) {
    if (!vocabulary.add_pair(pair)) file.fail();
  }
}
static void transfer(auto& file, MaybeConst<Scorer> auto& scorer) {
  file(scorer.vocabulary, scorer.rarities, scorer.centres, scorer.targets, scorer.bias,
       scorer.weights);
}

/// A scorer is stored with the first of the features that share it.
static void transfer_scorer(Writer& file, const Derivation& how, const Derivation* before) {
  const bool is_shared = before != nullptr && before->scorer == how.scorer;
  file(is_shared);
  if (!is_shared) file(*how.scorer);
}
static void transfer_scorer(Reader& file, Derivation& how, const Derivation* before) {
  bool is_shared = false;
  file(is_shared);
  if (is_shared) {
    if (before == nullptr || before->inputs != how.inputs) file.fail();
    how.scorer = before->scorer;
    return;
  }
  const auto scorer = std::make_shared<Scorer>();
  file(*scorer);
  how.scorer = scorer;
}

/// docs/model-format.md specifies each.
constexpr Section<Model> kSections[] = {
    {"readings", SectionNeed::kRequired,
     [](const Model& model) {
       return std::ranges::any_of(model.features,
                                  [](const Feature& own) { return own.reading != Reading{}; });
     },
     [](auto& file, auto& model) {
       for (auto& feature : model.features) file(feature.reading);
     }},
    {"derived", SectionNeed::kRequired,
     [](const Model& model) { return model.inputs().size() < model.features.size(); },
     [](auto& file, auto& model) {
       const Derivation* before = nullptr;
       for (auto& feature : model.features) {
         auto& how = feature.derivation;
         file(how.inputs);
         if (!feature.is_derived()) continue;
         file(how.operation, how.item);
         if (feature.is_formula()) file(how.constants);
         if (how.operation >= Operation::kScore) transfer_scorer(file, how, before);
         before = &how;
       }
     }},
    {"hashed", SectionNeed::kRequired,
     [](const Model& model) { return std::ranges::any_of(model.features, &Feature::is_hashed); },
     [](auto& file, auto& model) {
       for (auto& feature : model.features) file(feature.is_hashed);
     }},
};

std::string serialize(const Model& model) {
  Writer file(kModelFile);
  file(model);
  write_sections<Model>(file, kSections, model);
  return std::move(file).finish();
}

std::string serialize(const Reading& reading) {
  Writer file(kReadingFile);
  file(reading);
  return std::move(file).finish();
}

Reading deserialize_reading(std::string_view file) {
  Reader reader(kReadingFile, file);
  Reading reading;
  reader(reading);
  reader.finish();
  return reading;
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
