#include "boosting/permutation_scores.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {

namespace {

/// The ends of the supporting models' bodies, each twice the one before, and then `rows`. Shorter
/// prefixes would cost as much to scan, and say little.
std::vector<std::size_t> prefix_lengths(Labels rows) {
  constexpr std::size_t kSupports = 2;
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

PermutationScores::PermutationScores(ThreadPool& pool, const Objective& objective, Labels labels,
                                     std::size_t rows, std::span<const Permutation> permutations,
                                     Settings settings)
    : pool_(pool), training_rows_(labels.size()), states_(permutations.size()), tracks_(pool) {
  const std::size_t max_leaves = std::size_t{1} << settings.depth;
  std::vector<ScoreTrack> tracks;
  for (std::size_t index = 0; index < states_.size(); ++index) {
    State& state = states_[index];
    state.order = &permutations[index];
    state.leaves.resize(index == 0 ? rows : training_rows_);
    const Labels own = labels.for_permutation(index, objective.outputs());
    const bool searches = index > 0 || states_.size() == 1;
    if (settings.ordered && searches && training_rows_ > 1)
      add_supports(state, objective, own, max_leaves, tracks);
    if (index > 0 && !settings.has_statistics) {
      state.whole = states_.front().whole;
      continue;
    }
    state.whole = tracks.size();
    tracks.emplace_back(objective, own, training_rows_, state.leaves.data(), max_leaves);
  }
  tracks_.start(std::move(tracks), Random(0));
}

void PermutationScores::add_supports(State& state, const Objective& objective, Labels labels,
                                     std::size_t max_leaves, std::vector<ScoreTrack>& tracks) {
  state.ordered_leaves.resize(training_rows_);
  state.ordered_labels = {labels, *state.order};
  const Labels ordered = state.ordered_labels.view();
  const std::vector<std::size_t> lengths = prefix_lengths(ordered);
  state.supports = {tracks.size(), tracks.size() + lengths.size() - 1};
  for (std::size_t index = 1; index < lengths.size(); ++index) {
    tracks.emplace_back(objective, ordered.slice({0, lengths[index]}), lengths[index - 1],
                        state.ordered_leaves.data(), max_leaves);
  }
}

std::size_t PermutationScores::search_permutation(std::size_t tree) const {
  return states_.size() == 1 ? 0 : 1 + tree % (states_.size() - 1);
}

SampleSource PermutationScores::source(std::size_t index,
                                       std::span<const std::size_t> outputs) const {
  const State& state = states_[index];
  SampleSource source;
  source.has_tails = !state.supports.empty();
  if (source.has_tails) source.rows = state.order->data();
  source.groups =
      (source.has_tails ? state.ordered_labels.view() : tracks_[state.whole].labels()).groups;
  for (const std::size_t output : outputs) {
    if (!source.has_tails) {
      source.series.push_back({tracks_[state.whole].derivatives(output), {0, training_rows_}});
    }
    for (std::size_t number = 0; number < state.supports.size(); ++number) {
      const ScoreTrack& model = support(index, number);
      source.series.push_back({model.derivatives(output), {0, model.fitted_rows()}, number == 0});
      source.series.push_back({model.derivatives(output), {model.fitted_rows(), model.rows()}});
    }
  }
  return source;
}

void PermutationScores::find_leaves(std::span<const SplitColumn> splits) {
  constexpr std::size_t kChunkRows = 8192;
  const std::size_t depth = splits.size() / states_.size();
  const std::size_t chunks = ceil_div(states_.front().leaves.size(), kChunkRows);
  const auto for_each_chunk = [&](const auto& work) {
    pool_.for_each(states_.size() * chunks, [&](std::size_t task, std::size_t) {
      work(task / chunks, nth_block(task % chunks, kChunkRows, states_.front().leaves.size()));
    });
  };
  for_each_chunk([&](std::size_t permutation, Range chunk) {
    const Range rows = chunk.intersect({0, states_[permutation].leaves.size()});
    if (rows.empty()) return;
    LeafIndex* leaves = &states_[permutation].leaves[rows.begin];
    std::fill_n(leaves, rows.size(), 0);
    for (std::size_t bit = 0; bit < depth; ++bit) {
      const SplitColumn& split = splits[permutation * depth + bit];
      kernels().mark_right(split.column, rows.begin, rows.size(), split.test,
                           static_cast<LeafIndex>(1U << bit), leaves);
    }
  });
  if (states_.back().ordered_leaves.empty()) return;
  for_each_chunk([&](std::size_t index, Range chunk) {
    State& state = states_[index];
    const Range positions = chunk.intersect({0, state.ordered_leaves.size()});
    for (std::size_t position = positions.begin; position < positions.end; ++position) {
      state.ordered_leaves[position] = state.leaves[(*state.order)[position]];
    }
  });
}

void PermutationScores::add_tree(std::span<const SplitColumn> splits, const LeafOptions& options) {
  find_leaves(splits);
  tracks_.add_tree(std::size_t{1} << (splits.size() / states_.size()), options);
  leaf_values_.assign(tracks_[0].leaf_values().size(), 0);
  for (const State& state : states_) {
    const std::span values = tracks_[state.whole].leaf_values();
    for (std::size_t i = 0; i < values.size(); ++i) leaf_values_[i] += values[i];
  }
  for (double& value : leaf_values_) value /= static_cast<double>(states_.size());
}

}  // namespace tabbyboost
