#include "model/link.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "support/radix_sort.h"

namespace tabbyboost {

bool gives_probabilities(Link link) {
  return link == Link::kSigmoid || link == Link::kSoftmax || link == Link::kSigmoidOfEach ||
         link == Link::kSigmoidShares;
}

std::size_t prediction_width(Link link, std::size_t outputs) {
  return link == Link::kSigmoid ? 2 : outputs;
}

void apply_link(Link link, std::size_t outputs, double* row) {
  if (link == Link::kSigmoid) {
    // Each probability is computed on its own. Taking one less the other would lose the digits of a
    // small one.
    const double odds = std::exp(-std::abs(row[0]));
    const std::size_t likelier = row[0] > 0 ? 1 : 0;
    row[likelier] = 1 / (1 + odds);
    row[1 - likelier] = odds * row[likelier];
  } else if (link == Link::kSoftmax) {
    const std::span scores(row, outputs);
    const double largest = std::ranges::max(scores);
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - largest);
    for (double& score : scores) score /= total;
  } else if (link == Link::kExponent) {
    for (double& score : std::span(row, outputs)) score = std::exp(score);
  } else if (link == Link::kSigmoidOfEach) {
    for (double& score : std::span(row, outputs)) score = 1 / (1 + std::exp(-score));
  } else if (link == Link::kSigmoidShares) {
    // By way of their logarithms, since all the sigmoids may be tiny.
    for (double& score : std::span(row, outputs))
      score = std::min(score, 0.0) - std::log1p(std::exp(-std::abs(score)));
    apply_link(Link::kSoftmax, outputs, row);
  } else if (link == Link::kSorted) {
    std::ranges::sort(std::span(row, outputs), {}, number_key);
  } else if (link == Link::kMeanAndVariance) {
    row[1] = std::exp(2 * row[1]);
  }
}

}  // namespace tabbyboost
