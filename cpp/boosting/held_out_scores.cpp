#include "boosting/held_out_scores.h"

namespace tabbyboost {

HeldOutScores::HeldOutScores(const Objective& objective, Labels labels, Range rows)
    : labels_(labels.slice(rows)),
      first_row_(rows.begin),
      scores_(objective.outputs() * rows.size()) {
  objective.write_start(labels_, {scores_.data(), rows.size()});
}

void HeldOutScores::add_last_tree(ThreadPool& pool, const Blend& blend) {
  constexpr std::size_t kChunkRows = 4096;
  const std::size_t outputs = scores_.size() / labels_.size();
  const std::span values = blend.leaf_values();
  pool.for_each(ceil_div(labels_.size(), kChunkRows), [&](std::size_t chunk, std::size_t) {
    const Range rows = nth_block(chunk, kChunkRows, labels_.size());
    for (std::size_t output = 0; output < outputs; ++output) {
      kernels().add_leaf_values(&values[output * values.size() / outputs],
                                &blend.leaves()[first_row_ + rows.begin], rows.size(),
                                &scores_[output * labels_.size() + rows.begin]);
    }
  });
}

}  // namespace tabbyboost
