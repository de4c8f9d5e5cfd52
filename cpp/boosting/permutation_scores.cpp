#include "boosting/permutation_scores.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {

namespace {

/// The ends of the supporting models' bodies, each twice the one before, and then `rows`. Shorter
/// prefixes would cost as much to scan, and say little.
std::vector<std::size_t> prefix_lengths(Labels rows) {
  constexpr std::size_t kSupports = 3;
  std::vector<std::size_t> lengths = {rows.size()};
  while (lengths.size() <= kSupports) {
    std::size_t half = lengths.back() / 2;
    while (!rows.starts_group(half)) --half;
    if (half == 0) break;
    lengths.push_back(half);
  }
  std::ranges::reverse(lengths);
  return lengths;
}

}  // namespace

PermutationScores::PermutationScores(Team& team, const Objective& objective, Labels labels,
                                     std::size_t rows, std::span<const Permutation> permutations,
                                     bool ordered, std::size_t depth)
    : team_(team), training_rows_(labels.size()), folds_(permutations.size()), tracks_(team) {
  const std::size_t max_leaves = std::size_t{1} << depth;
  std::vector<ScoreTrack> tracks;
  for (std::size_t index = 0; index < folds_.size(); ++index) {
    Fold& fold = folds_[index];
    fold.order = &permutations[index];
    fold.leaves.resize(index == 0 ? rows : training_rows_);
    const Labels own = labels.in_fold(index, objective.outputs());
    const bool searches = index > 0 || folds_.size() == 1;
    if (ordered && searches && training_rows_ > 1)
      add_supports(fold, objective, own, max_leaves, tracks);
    fold.whole = tracks.size();
    tracks.emplace_back(objective, own, training_rows_, fold.leaves.data(), max_leaves);
  }
  tracks_.start(std::move(tracks), Random(0));
}

void PermutationScores::add_supports(Fold& fold, const Objective& objective, Labels labels,
                                     std::size_t max_leaves, std::vector<ScoreTrack>& tracks) {
  fold.ordered_leaves.resize(training_rows_);
  fold.ordered_labels = {labels, *fold.order};
  const Labels ordered = fold.ordered_labels.view();
  const std::vector<std::size_t> lengths = prefix_lengths(ordered);
  fold.supports = {tracks.size(), tracks.size() + lengths.size() - 1};
  for (std::size_t index = 1; index < lengths.size(); ++index) {
    tracks.emplace_back(objective, ordered.slice({0, lengths[index]}), lengths[index - 1],
                        fold.ordered_leaves.data(), max_leaves);
  }
}

std::size_t PermutationScores::search_fold(std::size_t tree) const {
  return folds_.size() == 1 ? 0 : 1 + tree % (folds_.size() - 1);
}

SampleSource PermutationScores::source(std::size_t index,
                                       std::span<const std::size_t> outputs) const {
  const Fold& fold = folds_[index];
  SampleSource source;
  source.has_tails = !fold.supports.empty();
  if (source.has_tails) source.rows = fold.order->data();
  source.groups =
      (source.has_tails ? fold.ordered_labels.view() : tracks_[fold.whole].labels()).groups;
  for (const std::size_t output : outputs) {
    if (!source.has_tails) {
      source.series.push_back({tracks_[fold.whole].derivatives(output), {0, training_rows_}});
    }
    for (std::size_t number = 0; number < fold.supports.size(); ++number) {
      const ScoreTrack& model = support(index, number);
      source.series.push_back({model.derivatives(output), {0, model.fitted_rows()}, number == 0});
      source.series.push_back({model.derivatives(output), {model.fitted_rows(), model.rows()}});
    }
  }
  return source;
}

void PermutationScores::find_leaves(std::span<const Level> levels) {
  constexpr std::size_t kChunkRows = 8192;
  const std::size_t depth = levels.size() / folds_.size();
  const std::size_t chunks = ceil_div(folds_.front().leaves.size(), kChunkRows);
  const auto for_each_chunk = [&](const auto& work) {
    team_.for_each(folds_.size() * chunks, [&](std::size_t task, std::size_t) {
      work(task / chunks, nth_block(task % chunks, kChunkRows, folds_.front().leaves.size()));
    });
  };
  for_each_chunk([&](std::size_t fold, Range chunk) {
    const Range rows = chunk.intersect({0, folds_[fold].leaves.size()});
    if (rows.empty()) return;
    LeafIndex* leaves = &folds_[fold].leaves[rows.begin];
    std::fill_n(leaves, rows.size(), 0);
    for (std::size_t bit = 0; bit < depth; ++bit) {
      const Level& level = levels[fold * depth + bit];
      kernels().mark_right(level.column, rows.begin, rows.size(), level.test,
                           static_cast<LeafIndex>(1U << bit), leaves);
    }
  });
  if (folds_.back().ordered_leaves.empty()) return;
  for_each_chunk([&](std::size_t index, Range chunk) {
    Fold& fold = folds_[index];
    const Range positions = chunk.intersect({0, fold.ordered_leaves.size()});
    for (std::size_t position = positions.begin; position < positions.end; ++position) {
      fold.ordered_leaves[position] = fold.leaves[(*fold.order)[position]];
    }
  });
}

void PermutationScores::add_tree(std::span<const Level> levels, const LeafOptions& options) {
  find_leaves(levels);
  tracks_.add_tree(std::size_t{1} << (levels.size() / folds_.size()), options);
  leaf_values_.assign(tracks_[0].leaf_values().size(), 0);
  for (const Fold& fold : folds_) {
    const std::span values = tracks_[fold.whole].leaf_values();
    for (std::size_t i = 0; i < values.size(); ++i) leaf_values_[i] += values[i];
  }
  for (double& value : leaf_values_) value /= static_cast<double>(folds_.size());
}

}  // namespace tabbyboost
