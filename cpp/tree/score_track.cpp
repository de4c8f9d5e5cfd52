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
      derivatives_(objective.outputs() * rows()) {}

void ScoreTrack::sum_chunk(std::size_t chunk, std::size_t leaf_count) {
  if (chunk * chunk_rows_ >= fitted_rows_) return;
  const Range rows = nth_block(chunk, chunk_rows_, fitted_rows_);
  const std::size_t outputs = objective_->outputs();
  for (std::size_t output = 0; output < outputs; ++output) {
    kernels().sum_by_leaf(derivatives(output) + rows.begin, leaves_ + rows.begin, rows.size(),
                          leaf_count, &chunk_sums_[(chunk * outputs + output) * leaf_count]);
  }
}

void ScoreTrack::solve(std::size_t output, std::size_t leaf_count, const LeafOptions& options) {
  DerivativeSum* sums = &chunk_sums_[output * leaf_count];
  for (std::size_t chunk = 1; chunk < ceil_div(fitted_rows_, chunk_rows_); ++chunk) {
    const DerivativeSum* more = sums + chunk * objective_->outputs() * leaf_count;
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
      sums[leaf].gradient += more[leaf].gradient;
      sums[leaf].hessian += more[leaf].hessian;
    }
  }
  const double cap = objective_->max_step;
  for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
    const double curvature = sums[leaf].hessian + options.l2;
    double step = curvature > 0 ? sums[leaf].gradient / curvature : 0;
    if (cap > 0) step = std::clamp(step, -cap, cap);
    values_[output * leaf_count + leaf] = options.learning_rate * step * objective_->unit;
  }
}

/// With no leaves, this sets the starting scores.
void ScoreTrack::advance_chunk(std::size_t chunk, std::size_t leaf_count) {
  const Range chunk_range = nth_block(chunk, chunk_rows_, rows());
  const std::size_t outputs = objective_->outputs();
  for (std::size_t first = chunk_range.begin; first < chunk_range.end; first += kObjectiveBlock) {
    const Labels block = labels_.slice({first, std::min(first + kObjectiveBlock, chunk_range.end)});
    for (std::size_t output = 0; output < outputs; ++output) {
      double* block_scores = &scores_[output * rows() + first];
      if (leaf_count == 0) {
        std::fill_n(block_scores, block.size(), objective_->start[output]);
      } else {
        kernels().add_leaf_values(&values_[output * leaf_count], leaves_ + first, block.size(),
                                  block_scores);
      }
    }
    const Planes<Derivative> planes{&derivatives_[first], rows()};
    objective_->differentiate(block.targets, scores().from_row(first), planes);
    if (block.weights == nullptr) continue;
    for (std::size_t output = 0; output < outputs; ++output) {
      for (std::size_t row = 0; row < block.size(); ++row) {
        const float weight = block.weights[row];
        planes[output][row].gradient *= weight;
        planes[output][row].hessian *= weight;
      }
    }
  }
}

void TrackSet::start(std::vector<ScoreTrack> tracks) {
  tracks_ = std::move(tracks);
  for (std::size_t track = 0; track < tracks_.size(); ++track) {
    const std::size_t count = ceil_div(tracks_[track].rows(), tracks_[track].chunk_rows_);
    for (std::size_t index = 0; index < count; ++index) chunks_.push_back({track, index});
  }
  team_.for_each(chunks_.size(), [&](std::size_t task, std::size_t) {
    tracks_[chunks_[task].track].advance_chunk(chunks_[task].index, 0);
  });
}

void TrackSet::add_tree(std::size_t leaf_count, LeafOptions options) {
  const std::size_t outputs = tracks_.front().objective_->outputs();
  for (ScoreTrack& track : tracks_) {
    scratch(track.chunk_sums_,
            ceil_div(track.fitted_rows_, track.chunk_rows_) * outputs * leaf_count);
    track.values_.resize(outputs * leaf_count);
  }
  team_.for_each(chunks_.size(), [&](std::size_t task, std::size_t) {
    tracks_[chunks_[task].track].sum_chunk(chunks_[task].index, leaf_count);
  });
  team_.for_each(tracks_.size() * outputs, [&](std::size_t task, std::size_t) {
    tracks_[task / outputs].solve(task % outputs, leaf_count, options);
  });
  team_.for_each(chunks_.size(), [&](std::size_t task, std::size_t) {
    tracks_[chunks_[task].track].advance_chunk(chunks_[task].index, leaf_count);
  });
}

}  // namespace tabbyboost
