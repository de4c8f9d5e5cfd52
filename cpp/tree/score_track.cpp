#include "tree/score_track.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {

ScoreTrack::ScoreTrack(const Objective& objective, Labels labels, std::size_t fitted_rows,
                       const LeafIndex* leaves, std::size_t max_leaves)
    : objective_(&objective),
      labels_(labels),
      fitted_rows_(fitted_rows),
      leaves_(leaves),
      chunk_rows_(std::max({std::size_t{2048}, 8 * max_leaves, rows() / 128})),
      scores_(objective.outputs() * rows()),
      derivatives_(objective.outputs() * rows()),
      solvers_(objective.outputs()) {}

void ScoreTrack::start_tree(std::size_t leaf_count, const LeafOptions& options) {
  leaf_count_ = leaf_count;
  scratch(chunk_sums_, ceil_div(fitted_rows_, chunk_rows_) * outputs() * leaf_count);
  values_.resize(outputs() * leaf_count);
  for (LeafSolver& solver : solvers_) solver.start(leaf_count);
  if (options.min_rows <= 1) return;
  leaf_rows_.resize(leaf_count);
  kernels().weigh_leaves(nullptr, leaves_, fitted_rows_, leaf_count, leaf_rows_.data());
}

void ScoreTrack::sum_chunk(std::size_t chunk) {
  if (chunk * chunk_rows_ >= fitted_rows_) return;
  const Range rows = nth_block(chunk, chunk_rows_, fitted_rows_);
  for (std::size_t output = 0; output < outputs(); ++output) {
    kernels().sum_by_leaf(derivatives(output) + rows.begin, leaves_ + rows.begin, rows.size(),
                          leaf_count_, &chunk_sums_[(chunk * outputs() + output) * leaf_count_]);
  }
}

void ScoreTrack::solve(std::size_t output, const LeafOptions& options) {
  DerivativeSum* sums = &chunk_sums_[output * leaf_count_];
  for (std::size_t chunk = 1; chunk < ceil_div(fitted_rows_, chunk_rows_); ++chunk) {
    const DerivativeSum* more = sums + chunk * outputs() * leaf_count_;
    for (std::size_t leaf = 0; leaf < leaf_count_; ++leaf) {
      sums[leaf].gradient += more[leaf].gradient;
      sums[leaf].hessian += more[leaf].hessian;
    }
  }
  solvers_[output].step({sums, leaf_count_}, leaf_rows_, options, objective_->max_step);
}

void ScoreTrack::scale_values(double rate) {
  double* value = values_.data();
  for (const LeafSolver& solver : solvers_) {
    for (const double step : solver.values()) *value++ = rate * step * objective_->unit;
  }
}

template <class Work>
void ScoreTrack::for_each_block(std::size_t chunk, std::size_t row_count, const Work& work) {
  const std::size_t end = std::min(row_count, (chunk + 1) * chunk_rows_);
  for (std::size_t first = chunk * chunk_rows_; first < end; first += kObjectiveBlock) {
    work(Range{first, std::min(first + kObjectiveBlock, end)},
         Planes<double>{&scores_[first], rows()});
  }
}

void ScoreTrack::add_values(Range block, Planes<double> scores) const {
  for (std::size_t output = 0; output < outputs(); ++output) {
    kernels().add_leaf_values(&values_[output * leaf_count_], leaves_ + block.begin, block.size(),
                              scores[output]);
  }
}

void ScoreTrack::differentiate(Range block, Planes<double> scores) {
  const Labels labels = labels_.slice(block);
  const Planes<Derivative> planes{&derivatives_[block.begin], rows()};
  objective_->differentiate(labels.targets, {scores.data, scores.stride}, planes);
  if (labels.weights == nullptr) return;
  for (std::size_t output = 0; output < outputs(); ++output) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      const float weight = labels.weights[row];
      planes[output][row].gradient *= weight;
      planes[output][row].hessian *= weight;
    }
  }
}

void ScoreTrack::start_chunk(std::size_t chunk) {
  for_each_block(chunk, rows(), [&](Range block, Planes<double> scores) {
    objective_->write_start(labels_.slice(block), scores);
    differentiate(block, scores);
  });
}

void ScoreTrack::try_chunk(std::size_t chunk, Buffer<double>& space) {
  const Planes<double> tried{scratch(space, outputs() * kObjectiveBlock), kObjectiveBlock};
  for_each_block(chunk, fitted_rows_, [&](Range block, Planes<double> scores) {
    for (std::size_t output = 0; output < outputs(); ++output) {
      std::copy_n(scores[output], block.size(), tried[output]);
    }
    add_values(block, tried);
    differentiate(block, tried);
  });
}

void ScoreTrack::advance_chunk(std::size_t chunk) {
  for_each_block(chunk, rows(), [&](Range block, Planes<double> scores) {
    add_values(block, scores);
    differentiate(block, scores);
  });
}

template <class Work>
void TrackSet::for_each_chunk(const Work& work) {
  team_.for_each(chunks_.size(), [&](std::size_t task, std::size_t member) {
    work(tracks_[chunks_[task].track], chunks_[task].index, member);
  });
}

void TrackSet::start(std::vector<ScoreTrack> tracks) {
  tracks_ = std::move(tracks);
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const std::size_t count = ceil_div(tracks_[track].rows(), tracks_[track].chunk_rows_);
    for (std::size_t index = 0; index < count; ++index) chunks_.push_back({track, index});
  }
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.start_chunk(chunk); });
}

void TrackSet::add_tree(std::size_t leaf_count, const LeafOptions& options) {
  const std::size_t outputs = tracks_.front().outputs();
  // Each track stops on its own, or a supporting model would depend on rows beyond its body.
  for (ScoreTrack& track : tracks_) {
    track.start_tree(leaf_count, options);
    track.is_solving_ = true;
  }
  for (std::size_t step = 0; step < options.steps; ++step) {
    for_each_chunk([&](ScoreTrack& track, std::size_t chunk, std::size_t member) {
      if (!track.is_solving_) return;
      if (step > 0) track.try_chunk(chunk, spaces_[member]);
      track.sum_chunk(chunk);
    });
    team_.for_each(tracks_.size() * outputs, [&](std::size_t task, std::size_t) {
      ScoreTrack& track = tracks_[task / outputs];
      if (track.is_solving_) track.solve(task % outputs, options);
    });
    for (ScoreTrack& track : tracks_) {
      track.is_solving_ = step + 1 < options.steps &&
                          !std::ranges::all_of(track.solvers_, &LeafSolver::has_converged);
      track.scale_values(track.is_solving_ ? 1 : options.learning_rate);
    }
    if (std::ranges::none_of(tracks_, &ScoreTrack::is_solving_)) break;
  }
  for_each_chunk(
      [](ScoreTrack& track, std::size_t chunk, std::size_t) { track.advance_chunk(chunk); });
}

}  // namespace tabbyboost
