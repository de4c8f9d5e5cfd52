// Draws the rows and the bagging weights for one tree's split search. Leaf values use every row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "objective/labels.h"
#include "support/random.h"
#include "support/thread_pool.h"
#include "tree/sample.h"
#include "tree/settings.h"

namespace tabbyboost {

/// The derivatives behind one channel of the sample, by position.
struct DerivativeSeries {
  const Derivative* derivatives = nullptr;
  Range positions;
  /// Whether these derivatives set the probabilities of being drawn. Each position must be in at
  /// least one series that does.
  bool guides_sampling = true;
};

struct SampleSource {
  std::vector<DerivativeSeries> series;
  bool has_tails = false;
  const RowIndex* rows = nullptr;   ///< The row at each position; null if they are the same.
  const GroupId* groups = nullptr;  ///< By position. A group is weighted and drawn as one.
};

class Sampler {
 public:
  Sampler(ThreadPool& pool, const SamplerSettings& settings, std::size_t rows, Workers workers);

  /// The sample stays valid until the next draw.
  const Sample& draw(const SampleSource& source, Random random);

 private:
  /// Positions that are drawn together. Each series covers all of a block or none of it.
  struct Block {
    Range positions;
    bool starts_series = false;
    std::size_t drawn = 0;
    std::size_t first_entry = 0;
    Magnitudes whole = {};    ///< Of the guiding series, before sampling.
    Derivative largest = {};  ///< The greatest sums of magnitudes in any one series, after it.
  };

  void cut_blocks(const SampleSource& source);
  void weigh_groups(const GroupId* groups, std::size_t count, Random random, float* weights) const;
  void draw_block(const SampleSource& source, Block& block, Random random, Random by_group);
  void weigh(const Block& block, const DerivativeSeries& series, Derivative* weighted) const;
  void cut_shards(const SampleSource& source);
  Derivative choose_scale();
  void store_block(const SampleSource& source, const Block& block, Derivative scale, Random random);

  ThreadPool& pool_;
  RowSampling sampling_;
  float rate_;
  float temperature_;
  double l2_;
  std::vector<Block> blocks_;
  Buffer<std::uint16_t> drawn_;  ///< From each block's first position on: its drawn positions,
  Buffer<float> weights_;        ///< and their weights.
  Sample sample_;
};

}  // namespace tabbyboost
