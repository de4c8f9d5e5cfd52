#include "leaves/score_track.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tabbyboost {

namespace {

/// So many wild targets may meet in a leaf by chance. More than that are a group to be learned.
constexpr std::size_t kMostDoubtedRows = 8;
/// In units. Sums of residuals that are held within this stay finite in float32.
constexpr double kLargestResidual = 1e30;

/// The chunks depend on the data alone, so sums over them do not depend on the threads. Each has
/// many more rows than there are leaf sums to merge.
std::size_t rows_per_chunk(std::size_t rows, std::size_t max_leaves) {
  constexpr std::size_t kLeastChunkRows = 2048;
  constexpr std::size_t kLeastRowsPerLeaf = 8;
  constexpr std::size_t kMostChunks = 128;
  return std::max({kLeastChunkRows, kLeastRowsPerLeaf * max_leaves, rows / kMostChunks});
}

}  // namespace

ScoreTrack::ScoreTrack(const Objective& objective, Labels labels, std::size_t fitted_rows,
                       const LeafIndex* leaves, std::size_t max_leaves)
    : objective_(&objective),
      labels_(labels),
      fitted_rows_(fitted_rows),
      leaves_(leaves),
      chunk_rows_(rows_per_chunk(rows(), max_leaves)),
      scores_(objective.outputs() * rows()),
      derivatives_(objective.outputs() * rows()),
      solvers_(objective.outputs()) {
  for (RowIndex row = 0; objective.wild && row < fitted_rows; ++row) {
    if (objective.wild->is_wild(labels.targets[row])) wild_rows_.push_back(row);
  }
}

void ScoreTrack::start_tree(std::size_t leaf_count, const LeafOptions& options) {
  leaf_count_ = leaf_count;
  scratch(chunk_sums_, fitted_chunks() * outputs() * leaf_count);
  values_.resize(outputs() * leaf_count);
  is_solving_ = true;
  if (options.steps > 1 && !objective_->is_row_wise) tried_scores_.resize(scores_.size());
  if (objective_->has_exact_leaves) {
    scratch(places_, fitted_chunks() * leaf_count);
    residuals_.resize(outputs() * fitted_rows_);
    if (!wild_rows_.empty()) count_doubted_rows();
  }
  for (std::size_t output = 0; output < outputs(); ++output) {
    solvers_[output].start(leaf_count, output < objective_->constrained_outputs,
                           options.random.fork(output));
  }
  if (options.min_rows <= 1) return;
  leaf_rows_.resize(leaf_count);
  kernels().weigh_leaves(nullptr, leaves_, fitted_rows_, leaf_count, leaf_rows_.data());
  labels_.workers.add_up(leaf_rows_);
}

void ScoreTrack::sum_chunk(std::size_t chunk) {
  if (chunk >= fitted_chunks()) return;
  const Range rows = nth_block(chunk, chunk_rows_, fitted_rows_);
  for (std::size_t output = 0; output < outputs(); ++output) {
    kernels().sum_by_leaf(derivatives(output) + rows.begin, leaves_ + rows.begin, rows.size(),
                          leaf_count_, &chunk_sums_[(chunk * outputs() + output) * leaf_count_]);
  }
}

void ScoreTrack::add_up_chunks(std::size_t output) {
  DerivativeSum* sums = &chunk_sums_[output * leaf_count_];
  for (std::size_t chunk = 1; chunk < fitted_chunks(); ++chunk) {
    const DerivativeSum* more = sums + chunk * outputs() * leaf_count_;
    for (std::size_t leaf = 0; leaf < leaf_count_; ++leaf) {
      sums[leaf].gradient += more[leaf].gradient;
      sums[leaf].hessian += more[leaf].hessian;
    }
  }
}

void ScoreTrack::count_chunk(std::size_t chunk) {
  if (chunk >= fitted_chunks()) return;
  RowIndex* counts = &places_[chunk * leaf_count_];
  std::fill_n(counts, leaf_count_, 0);
  const Range rows = nth_block(chunk, chunk_rows_, fitted_rows_);
  for (std::size_t row = rows.begin; row < rows.end; ++row) ++counts[leaves_[row]];
}

void ScoreTrack::place_residuals() {
  RowIndex next = 0;
  for (std::size_t leaf = 0; leaf < leaf_count_; ++leaf) {
    for (std::size_t chunk = 0; chunk < fitted_chunks(); ++chunk) {
      const RowIndex count = std::exchange(places_[chunk * leaf_count_ + leaf], next);
      next += count;
    }
  }
}

void ScoreTrack::list_residuals(std::size_t chunk) {
  if (chunk >= fitted_chunks()) return;
  RowIndex* places = &places_[chunk * leaf_count_];
  const Range rows = nth_block(chunk, chunk_rows_, fitted_rows_);
  const double per_unit = 1 / objective_->unit;
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const std::size_t place = places[leaves_[row]]++;
    for (std::size_t output = 0; output < outputs(); ++output) {
      const double residual = (labels_.targets[row] - scores()[output][row]) * per_unit;
      residuals_[output * fitted_rows_ + place] = {
          static_cast<float>(std::min(std::max(residual, -kLargestResidual), kLargestResidual)),
          derivatives(output)[row].hessian};
    }
  }
}

void ScoreTrack::count_doubted_rows() {
  const std::optional<WildTargets>& wild = objective_->wild;
  if (!wild) return;
  doubted_rows_.assign(outputs() * leaf_count_, {});
  for (std::size_t output = 0; output < outputs(); ++output) {
    for (const RowIndex row : wild_rows_) {
      const double target = labels_.targets[row];
      const double score = scores()[output][row];
      if (!wild->is_doubted(target, score)) continue;
      Tails& tails = doubted_rows_[output * leaf_count_ + leaves_[row]];
      std::size_t& count = target < score ? tails.low : tails.high;
      count = std::min(count + 1, kMostDoubtedRows);
    }
  }
}

void ScoreTrack::find_shifts(std::size_t output, Range leaves) {
  const RowIndex* ends = &places_[(fitted_chunks() - 1) * leaf_count_];
  Residual* residuals = &residuals_[output * fitted_rows_];
  const std::optional<WildTargets>& wild = objective_->wild;
  for (std::size_t leaf = leaves.begin; leaf < leaves.end; ++leaf) {
    std::span own(residuals + (leaf == 0 ? 0 : ends[leaf - 1]), residuals + ends[leaf]);
    const auto best_shift = [&] { return own.empty() ? 0 : objective_->best_shift(output, own); };
    double shift = best_shift();
    // Doubted rows count like any others, unless they carry the leaf out of the ordinary range.
    if (wild && !wild_rows_.empty() && std::abs(shift) * objective_->unit > wild->edge()) {
      own = without_tails(own, doubted_rows_[output * leaf_count_ + leaf]);
      shift = best_shift();
    }
    double weight = 0;
    for (const Residual residual : own) weight += residual.weight;
    // Store G = weight × shift and H = weight. The solver's G / (H + l2) then gives the shift,
    // shrunk as a Newton step is.
    chunk_sums_[output * leaf_count_ + leaf] = {weight * shift, weight};
  }
}

void ScoreTrack::solve(std::size_t output, const LeafOptions& options) {
  solvers_[output].step({&chunk_sums_[output * leaf_count_], leaf_count_}, leaf_rows_, options,
                        objective_->max_step);
}

void ScoreTrack::scale_values(double rate) {
  double* value = values_.data();
  for (std::size_t output = 0; output < outputs(); ++output) {
    const double unit = objective_->unit_of(output);
    for (const double step : solvers_[output].values()) *value++ = rate * step * unit;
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
  if (!objective_->is_row_wise) return;
  const Labels labels = labels_.slice(block);
  const Planes<Derivative> planes{&derivatives_[block.begin], rows()};
  objective_->differentiate(labels, {scores.data, scores.stride}, planes);
  weigh_derivatives(labels, outputs(), planes);
}

void ScoreTrack::differentiate_all(ThreadPool& pool, bool is_trial, Random random) {
  objective_->differentiate_all(pool, labels_.slice({0, is_trial ? fitted_rows_ : rows()}),
                                {(is_trial ? tried_scores_ : scores_).data(), rows()}, random,
                                {derivatives_.data(), rows()});
}

void ScoreTrack::start_chunk(std::size_t chunk) {
  for_each_block(chunk, rows(), [&](Range block, Planes<double> scores) {
    objective_->write_start(labels_.slice(block), scores);
    differentiate(block, scores);
  });
}

void ScoreTrack::try_chunk(std::size_t chunk, Buffer<double>& space) {
  for_each_block(chunk, fitted_rows_, [&](Range block, Planes<double> scores) {
    const Planes<double> tried =
        objective_->is_row_wise
            ? Planes<double>{scratch(space, outputs() * kObjectiveBlock), kObjectiveBlock}
            : Planes<double>{&tried_scores_[block.begin], rows()};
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

}  // namespace tabbyboost
