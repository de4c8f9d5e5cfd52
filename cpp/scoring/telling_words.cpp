#include "scoring/telling_words.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tabbyboost {
namespace {

constexpr std::size_t kMostTellingWords = 16;

/// For each word, the share of the values' variance that it explains.
std::vector<double> explained_shares(const TermRows& rows, std::size_t words, Labels labels,
                                     std::span<const float> values) {
  std::vector<double> sums(words);
  std::vector<double> weights(words);
  double total = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double weight = labels.weight(row);
    total += weight;
    sum += weight * values[row];
    squares += weight * values[row] * values[row];
    for (const Term term : rows[row]) {
      if (term >= words) break;  // Pairs come last.
      sums[term] += weight * values[row];
      weights[term] += weight;
    }
  }
  const double variation = squares - sum * sum / total;
  for (std::size_t word = 0; word < words; ++word) {
    const double excess = sums[word] - weights[word] * sum / total;
    const double size = weights[word] * (1 - weights[word] / total);
    sums[word] = size * variation > 0 ? excess * excess / (size * variation) : 0;
  }
  return sums;
}

}  // namespace

std::vector<Term> find_telling_words(const TermRows& rows, std::size_t words,
                                     const ScoreTargets& targets) {
  std::vector<double> best(words);
  for (const std::uint32_t target : targets.scored()) {
    std::ranges::transform(best,
                           explained_shares(rows, words, targets.labels(), targets.values(target)),
                           best.begin(), std::ranges::max);
  }
  // The best of n tests of noise explains about 2 ln(n) rows' worth. Twice that is seldom chance.
  const auto tests = static_cast<double>(words * targets.scored().size() + 2);
  const double least = 4 * std::log(tests) / static_cast<double>(rows.size());
  std::vector<Term> telling;
  for (Term word = 0; word < words; ++word) {
    if (best[word] > least) telling.push_back(word);
  }
  std::ranges::stable_sort(telling, std::greater{}, [&](Term word) { return best[word]; });
  telling.resize(std::min(telling.size(), kMostTellingWords));
  return telling;
}

}  // namespace tabbyboost
