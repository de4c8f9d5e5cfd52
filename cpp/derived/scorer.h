// Linear scores of a text's terms, or of a vector's values.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/feature.h"
#include "derived/vocabulary.h"

namespace tabbyboost {

/// For text, a score is `bias + Σ weight / sqrt(Σ rarity)` over its distinct terms, which is a
/// linear model of their TF-IDF. For a vector, it is `bias + Σ weight · (value - centre)`.
struct Scorer {
  Vocabulary vocabulary;
  std::vector<float> rarities;  ///< By term: the square of its inverse document frequency.
  std::vector<float> centres;   ///< By dimension. There are none for text.

  std::vector<std::uint32_t> targets;  ///< By score: the class or the target that it is for.
  std::vector<float> bias;             ///< By score.
  std::vector<float> weights;          ///< By term or dimension, then score.

  bool is_for_vectors() const { return !centres.empty(); }
};

/// Gives the features of one value after another. One thread uses one reader.
class ScoreReader {
 public:
  /// Text with no known word, and a missing vector, get missing scores.
  void read(const Scorer& scorer, Cell cell);
  /// A feature of that scorer, for the value that was read last.
  float value(const Derivation& derivation) const;

 private:
  /// These add to the sums, and return the factor on them.
  double add_terms(const Scorer& scorer, Cell cell);
  double add_dimensions(const Scorer& scorer, Cell cell);

  TermFinder finder_;
  std::vector<float> vector_;
  std::vector<double> scores_;
};

/// The first run of these features that share a scorer, or the first feature if it has none.
std::span<const Feature> first_run(std::span<const Feature> derived);

}  // namespace tabbyboost
