#include "derived/scorer.h"

#include <algorithm>
#include <cmath>

#include "data/read_cell.h"

namespace tabbyboost {

double ScoreReader::add_terms(const Scorer& scorer, Cell cell) {
  const std::size_t count = scores_.size();
  double rarity = 0;
  for (const Term term : finder_.find(scorer.vocabulary, cell)) {
    rarity += scorer.rarities[term];
    for (std::size_t score = 0; score < count; ++score)
      scores_[score] += scorer.weights[term * count + score];
  }
  return rarity > 0 ? 1 / std::sqrt(rarity) : kMissingNumber;
}

double ScoreReader::add_dimensions(const Scorer& scorer, Cell cell) {
  const std::size_t count = scores_.size();
  const std::span values = vector_of(cell, vector_);
  double factor = kMissingNumber;
  for (std::size_t index = 0; index < std::min(values.size(), scorer.centres.size()); ++index) {
    if (std::isnan(values[index])) continue;
    factor = 1;
    const double value = double{values[index]} - scorer.centres[index];
    for (std::size_t score = 0; score < count; ++score)
      scores_[score] += value * scorer.weights[index * count + score];
  }
  return factor;
}

void ScoreReader::read(const Scorer& scorer, Cell cell) {
  scores_.assign(scorer.bias.size(), 0);
  const double factor =
      scorer.is_for_vectors() ? add_dimensions(scorer, cell) : add_terms(scorer, cell);
  for (std::size_t score = 0; score < scores_.size(); ++score)
    scores_[score] = scorer.bias[score] + factor * scores_[score];
}

float ScoreReader::value(const Derivation& derivation) const {
  if (derivation.operation == Operation::kScore)
    return static_cast<float>(scores_[derivation.item]);
  if (derivation.operation == Operation::kHasWord)
    return finder_.has_found(derivation.item) ? 1 : 0;
  return static_cast<float>(finder_.word_terms().size());
}

std::span<const Feature> first_run(std::span<const Feature> derived) {
  const Scorer* scorer = derived.front().derivation.scorer.get();
  const auto is_another = [&](const Feature& feature) {
    return scorer == nullptr || feature.derivation.scorer.get() != scorer;
  };
  return {derived.begin(), std::find_if(derived.begin() + 1, derived.end(), is_another)};
}

}  // namespace tabbyboost
