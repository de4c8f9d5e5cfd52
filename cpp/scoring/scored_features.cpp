#include "scoring/scored_features.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "derived/derived_table.h"
#include "derived/scorer.h"
#include "scoring/cross_fit.h"
#include "scoring/linear_rows.h"
#include "scoring/score_targets.h"
#include "scoring/telling_words.h"

namespace tabbyboost {
namespace {

// These bound a scorer's size, at four bytes for each weight.
constexpr std::size_t kMostTerms = 500'000;
constexpr std::size_t kMostWeights = 8'000'000;

// Chosen on inner splits of tables with reviews, titles and descriptions.
constexpr double kPenalty = 2;

/// Fits the scores of one input column.
class ColumnScoring {
 public:
  ColumnScoring(ThreadPool& pool, const ScoringJob& job, FeatureIndex input)
      : pool_(pool),
        job_(job),
        column_(job.training.table->columns[input]),
        present_(job.training.table->rows, job.training.labels.weights),
        labels_(job.training.labels, present_.selection()),
        targets_(labels_.view(), job.classes) {}

  const ScoreTargets& targets() const { return targets_; }

  Vocabulary vocabulary() const {
    const std::size_t most = std::min(kMostTerms, kMostWeights / targets_.scored().size());
    return learn_vocabulary(column_, present_.selection(), most);
  }
  TermRows terms(const Vocabulary& vocabulary) const {
    return {pool_, vocabulary, column_, present_.selection()};
  }
  VectorRows vectors(std::size_t dimension) const {
    return {column_, present_.selection(), dimension};
  }

  /// A column with `value(i)` for the i-th of the rows that have weight.
  Column column_of(const auto& value) const {
    Buffer<float> values(job_.training.table->rows, NAN);
    const RowSelection rows = present_.selection();
    for (std::size_t index = 0; index < rows.size(); ++index) values[rows[index]] = value(index);
    return float_column(std::move(values));
  }

  /// Sets the weights of a scorer that has its targets, and returns the held-out scores.
  template <class Rows>
  std::vector<Column> fit(const Rows& rows, Scorer& scorer) const {
    const Parts parts = divide(rows);
    const std::size_t count = scorer.targets.size();
    scorer.bias.resize(count);
    scorer.weights.resize(rows.width() * count);
    std::vector<Column> columns(count);
    pool_.for_each(count, [&](std::size_t score, std::size_t) {
      const std::vector<float> values = targets_.values(scorer.targets[score]);
      const LinearTask task{values, labels_.view().weights, kPenalty};
      const CrossFit<Rows> model(rows, parts, task, Random(job_.seed).fork(Purpose::kScoreOrder));
      columns[score] = column_of([&](std::size_t row) { return model.held_out_score(row); });
      scorer.bias[score] = model.bias();
      for (std::size_t index = 0; index < rows.width(); ++index)
        scorer.weights[index * count + score] = model.coefficient(index) * rows.factor(index);
    });
    return columns;
  }

 private:
  Parts divide(const auto& rows) const {
    if (job_.has_time) return Parts::in_time_order(labels_.view());
    std::vector<std::uint64_t> hashes(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) hashes[row] = rows.hash(row);
    return Parts::at_random(labels_.view(), hashes, job_.seed);
  }

  ThreadPool& pool_;
  const ScoringJob& job_;
  const Column& column_;
  PresentRows present_;
  LabelStore labels_;
  ScoreTargets targets_;
};

}  // namespace

ScoredFeatures learn_scored_features(ThreadPool& pool, const ScoringJob& job, const Feature& input,
                                     FeatureIndex index) {
  const ColumnScoring scoring(pool, job, index);
  const auto scorer = std::make_shared<Scorer>();
  scorer->targets = scoring.targets().scored();
  ScoredFeatures result;
  const auto add = [&](const std::string& name, Operation operation, std::size_t item,
                       Column column) {
    const Derivation how{operation, {index}, scorer, static_cast<std::uint32_t>(item)};
    result.features.push_back(derived_feature(input.name + ": " + name, how));
    result.columns.push_back(std::move(column));
  };
  const auto add_scores = [&](std::vector<Column> columns) {
    for (std::size_t score = 0; score < columns.size(); ++score) {
      const std::string name =
          columns.size() > 1 ? "score " + std::to_string(scorer->targets[score]) : "score";
      add(name, Operation::kScore, score, std::move(columns[score]));
    }
  };
  if (input.reading.content == Content::kVectors) {
    const VectorRows rows = scoring.vectors(input.reading.dimension);
    scorer->centres = rows.centres();
    add_scores(scoring.fit(rows, *scorer));
    return result;
  }
  scorer->vocabulary = scoring.vocabulary();
  const TermRows terms = scoring.terms(scorer->vocabulary);
  scorer->rarities = terms.rarities(scorer->vocabulary.size());
  add_scores(scoring.fit(TfIdfRows(terms, scorer->rarities), *scorer));
  add("word count", Operation::kWordCount, 0,
      scoring.column_of([&](std::size_t row) { return terms.word_count(row); }));
  const TextList& words = scorer->vocabulary.words();
  for (const Term word : find_telling_words(terms, words.size(), scoring.targets())) {
    const auto has_word = [&](std::size_t row) {
      return std::ranges::count(terms[row], word) > 0 ? 1.0F : 0.0F;
    };
    add("has '" + std::string(words[word]) + "'", Operation::kHasWord, word,
        scoring.column_of(has_word));
  }
  return result;
}

void hold_out_scores(ThreadPool& pool, const ScoringJob& job, std::span<const Feature> features,
                     Table& table) {
  for (std::size_t first = inputs_of(features).size(); first < features.size();) {
    const std::span run = first_run(features.subspan(first));
    const Derivation& how = run.front().derivation;
    std::vector<Column> scores;
    if (how.scorer && !how.scorer->targets.empty()) {
      const ColumnScoring scoring(pool, job, how.inputs.front());
      Scorer again = *how.scorer;
      scores = again.is_for_vectors()
                   ? scoring.fit(scoring.vectors(again.centres.size()), again)
                   : scoring.fit(TfIdfRows(scoring.terms(again.vocabulary), again.rarities), again);
    }
    for (const Feature& feature : run) {
      if (feature.derivation.operation == Operation::kScore)
        table.columns[first] = scores[feature.derivation.item];
      ++first;
    }
  }
}

}  // namespace tabbyboost
