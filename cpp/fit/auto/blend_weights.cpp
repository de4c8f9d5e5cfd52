#include "fit/auto/blend_weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tabbyboost {
namespace {

constexpr std::size_t kVotesPerMember = 4;

/// The held-out rows of one fold, and the mean scores of the members that have votes so far.
struct HeldOutBlend {
  LabelStore labels;
  Buffer<double> scores = {};
};

HeldOutBlend start_blend(Labels labels, const RowMask& held_out, std::size_t outputs) {
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; row < held_out.size(); ++row) {
    if (held_out[row]) rows.push_back(row);
  }
  return {{labels, rows}, Buffer<double>(rows.size() * outputs, 0)};
}

void mix(const Buffer<double>& earlier, const Buffer<double>& added, double share,
         Buffer<double>& result) {
  result.resize(earlier.size());
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = earlier[i] + share * (added[i] - earlier[i]);
}

}  // namespace

// Each vote goes to the member that lowers the blend's loss most (Caruana et al., 2004).
std::vector<double> weigh_members(const FitContext& context, std::span<const Fold> folds,
                                  std::span<const Trial> trials) {
  if (trials.size() == 1) return {1};
  std::vector<HeldOutBlend> blends;
  std::size_t rows = 0;
  for (const Fold& fold : folds) {
    blends.push_back(start_blend(context.data.training_labels(), fold.held_out.front(),
                                 context.objective.outputs()));
    rows += context.data.table.workers.total(blends.back().labels.size());
  }
  const std::size_t votes = kVotesPerMember * trials.size();
  std::vector<double> weights(trials.size());
  Buffer<double> tried;
  for (std::size_t vote = 1; vote <= votes; ++vote) {
    const double share = 1 / static_cast<double>(vote);
    std::vector<double> losses(trials.size());
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      const Labels labels = blends[fold].labels.view();
      for (std::size_t member = 0; member < trials.size(); ++member) {
        mix(blends[fold].scores, trials[member].best_scores[fold], share, tried);
        losses[member] += context.loss(context.pool, labels, {tried.data(), labels.size()});
      }
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(losses) - losses.begin());
    weights[best] += 1 / static_cast<double>(votes);
    for (std::size_t fold = 0; fold < folds.size(); ++fold)
      mix(blends[fold].scores, trials[best].best_scores[fold], share, blends[fold].scores);
  }

  // A few rows vote largely by luck, so equal weights count for as much as this many rows.
  constexpr double kPriorRows = 500;
  constexpr double kLeastShareOfEqual = 0.25;
  const double trust = static_cast<double>(rows) / (static_cast<double>(rows) + kPriorRows);
  const double equal = 1 / static_cast<double>(trials.size());
  for (double& weight : weights) {
    weight = trust * weight + (1 - trust) * equal;
    if (weight < kLeastShareOfEqual * equal) weight = 0;
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace tabbyboost
