#include "leaves/track_set.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {

template <class Work>
void TrackSet::for_each_chunk(const Work& work) {
  pool_.for_each(chunks_.size(), [&](std::size_t task, std::size_t thread_index) {
    work(tracks_[chunks_[task].track], chunks_[task].index, thread_index);
  });
}

void TrackSet::start(std::vector<ScoreTrack> tracks, Random random) {
  tracks_ = std::move(tracks);
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const std::size_t count = ceil_div(tracks_[track].rows(), tracks_[track].chunk_rows_);
    for (std::size_t index = 0; index < count; ++index) chunks_.push_back({track, index});
  }
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.start_chunk(chunk); });
  differentiate_all(false, random);
}

void TrackSet::differentiate_all(bool is_trial, Random random) {
  if (objective().is_row_wise) return;
  for (ScoreTrack& track : tracks_) {
    if (!is_trial || track.is_solving_) track.differentiate_all(pool_, is_trial, random);
  }
}

void TrackSet::sum_derivatives(bool is_trial, Random random) {
  const auto each_unsolved_chunk = [&](bool tries, bool sums) {
    for_each_chunk([&](ScoreTrack& track, std::size_t chunk, std::size_t thread_index) {
      if (track.is_solving_ && tries) track.try_chunk(chunk, spaces_[thread_index]);
      if (track.is_solving_ && sums) track.sum_chunk(chunk);
    });
  };
  if (is_trial && !objective().is_row_wise) {
    each_unsolved_chunk(true, false);
    differentiate_all(true, random);
  }
  each_unsolved_chunk(is_trial && objective().is_row_wise, true);
}

/// Adds up each leaf's sums over all chunks and all workers, and stores them in the first chunk's
/// place.
void TrackSet::add_up_over_workers(std::size_t leaf_count) {
  const std::size_t count = objective().outputs() * leaf_count;
  std::vector<DerivativeSum> sums;
  for (ScoreTrack& track : tracks_) {
    if (!track.is_solving_) continue;
    for (std::size_t output = 0; output < track.outputs(); ++output) track.add_up_chunks(output);
    sums.insert(sums.end(), track.chunk_sums_.data(), track.chunk_sums_.data() + count);
  }
  workers().reduce(std::span(sums), [](DerivativeSum a, DerivativeSum b) {
    return DerivativeSum{a.gradient + b.gradient, a.hessian + b.hessian};
  });
  const DerivativeSum* next = sums.data();
  for (ScoreTrack& track : tracks_) {
    if (!track.is_solving_) continue;
    std::copy_n(next, count, track.chunk_sums_.data());
    next += count;
  }
}

void TrackSet::find_exact_shifts(std::size_t leaf_count) {
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.count_chunk(chunk); });
  for (ScoreTrack& track : tracks_) track.place_residuals();
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.list_residuals(chunk); });
  const std::size_t parts = std::min<std::size_t>(leaf_count, 8 * pool_.size());
  const std::size_t outputs = objective().outputs();
  pool_.for_each(tracks_.size() * outputs * parts, [&](std::size_t task, std::size_t) {
    tracks_[task / parts / outputs].find_shifts(task / parts % outputs,
                                                nth_part(task % parts, parts, leaf_count));
  });
}

void TrackSet::add_tree(std::size_t leaf_count, const LeafOptions& options) {
  const std::size_t outputs = objective().outputs();
  const bool is_exact = objective().has_exact_leaves;
  for (ScoreTrack& track : tracks_) track.start_tree(leaf_count, options);
  for (std::size_t step = 1; std::ranges::any_of(tracks_, &ScoreTrack::is_solving_); ++step) {
    if (is_exact) {
      find_exact_shifts(leaf_count);
    } else {
      sum_derivatives(step > 1, options.random.fork(step));
    }
    if (workers().size() > 1) add_up_over_workers(leaf_count);
    pool_.for_each(tracks_.size() * outputs, [&](std::size_t task, std::size_t) {
      ScoreTrack& track = tracks_[task / outputs];
      if (track.is_solving_ && !is_exact && workers().size() == 1)
        track.add_up_chunks(task % outputs);
      if (track.is_solving_) track.solve(task % outputs, options);
    });
    // Each track decides alone when its steps have converged. With a joint decision, a supporting
    // model would depend on the labels of rows beyond its body.
    for (ScoreTrack& track : tracks_) {
      track.is_solving_ = step < options.steps && !is_exact &&
                          !std::ranges::all_of(track.solvers_, &LeafSolver::has_converged);
      track.scale_values(track.is_solving_ ? 1 : options.learning_rate);
    }
  }
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.advance_chunk(chunk); });
  differentiate_all(false, options.random);
}

}  // namespace tabbyboost
