#include "boosting/loss_watch.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tabbyboost {

LossWatch::LossWatch(const Objective& objective, Labels labels, Range rows)
    : objective_(&objective),
      labels_(labels.slice(rows)),
      first_row_(rows.begin),
      block_losses_(ceil_div(rows.size(), kObjectiveBlock)) {
  for (const double start : objective.start) scores_.insert(scores_.end(), rows.size(), start);
  for (std::size_t row = 0; row < rows.size(); ++row) total_weight_ += labels_.weight(row);
}

void LossWatch::add_tree(Team& team, std::span<const LeafIndex> leaves,
                         std::span<const double> leaf_values) {
  const std::size_t leaf_count = leaf_values.size() / objective_->outputs();
  team.for_each(block_losses_.size(), [&](std::size_t index, std::size_t) {
    const Range rows = nth_block(index, kObjectiveBlock, labels_.size());
    const Planes<double> scores{&scores_[rows.begin], labels_.size()};
    for (std::size_t output = 0; output < objective_->outputs(); ++output) {
      kernels().add_leaf_values(&leaf_values[output * leaf_count], &leaves[first_row_ + rows.begin],
                                rows.size(), scores[output]);
    }
    const Labels block = labels_.slice(rows);
    std::array<double, kObjectiveBlock> losses;
    objective_->measure(block.targets, {scores.data, scores.stride}, losses.data());
    double sum = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) sum += losses[row] * block.weight(row);
    block_losses_[index] = sum;
  });
  const double total = std::accumulate(block_losses_.begin(), block_losses_.end(), 0.0);
  history_.push_back(objective_->metric(total_weight_ > 0 ? total / total_weight_ : 0));
  if (best_size_ == 0 || history_.back() < history_[best_size_ - 1]) best_size_ = history_.size();
}

}  // namespace tabbyboost
