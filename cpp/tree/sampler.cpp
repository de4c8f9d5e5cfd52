#include "tree/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace tabbyboost {
namespace {

/// Rows are drawn in blocks of at most this many, each with its own random stream, so the sample
/// does not depend on the threads.
constexpr std::size_t kSamplingBlock = 2048;

/// In minimal variance sampling, how much a row's hessian counts beside its gradient, once both are
/// on one scale. The sample must estimate the sums of hessians too, so a row that is fitted well,
/// with a gradient near 0, must keep some probability of being drawn.
constexpr float kHessianImportance = 0.3F;

// A shard is small enough to stay in one core's cache, and large enough to be worth a task.
constexpr std::size_t kShardEntries = 16384;
constexpr std::size_t kLeastShardEntries = 512;

}  // namespace

Sampler::Sampler(ThreadPool& pool, const SamplerSettings& settings, std::size_t rows,
                 Workers workers)
    : pool_(pool),
      sampling_(settings.subsample < 1 ? settings.row_sampling : RowSampling::kNone),
      rate_(static_cast<float>(settings.subsample)),
      temperature_(static_cast<float>(settings.bagging_temperature)),
      l2_(settings.l2_leaf_reg),
      drawn_(rows),
      weights_(rows) {
  sample_.workers = workers;
}

const Sample& Sampler::draw(const SampleSource& source, Random random) {
  cut_blocks(source);  // The series end where groups do, so each permutation has its own cuts.
  const std::uint64_t own_streams = std::uint64_t{sample_.workers.rank()} << 32;
  pool_.for_each(blocks_.size(), [&](std::size_t block, std::size_t) {
    draw_block(source, blocks_[block], random.fork(own_streams + 2 * block),
               random.fork(Purpose::kRowSample));
  });
  cut_shards(source);
  const Derivative scale = choose_scale();
  pool_.for_each(blocks_.size(), [&](std::size_t block, std::size_t) {
    store_block(source, blocks_[block], scale, random.fork(own_streams + 2 * block + 1));
  });
  return sample_;
}

void Sampler::cut_blocks(const SampleSource& source) {
  blocks_.clear();
  std::vector<std::size_t> cuts;
  cuts.reserve(source.series.size());
  for (const DerivativeSeries& series : source.series) cuts.push_back(series.positions.end);
  std::ranges::sort(cuts);
  std::size_t first = 0;
  for (const std::size_t cut : cuts) {
    const std::size_t count = ceil_div(cut - first, kSamplingBlock);
    for (std::size_t index = 0; index < count; ++index) {
      const Range part = nth_part(index, count, cut - first);
      blocks_.push_back({{first + part.begin, first + part.end}, index == 0});
    }
    first = cut;
  }
}

void Sampler::weigh_groups(const GroupId* groups, std::size_t count, Random random,
                           float* weights) const {
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0 && groups[i] == groups[i - 1]) {
      weights[i] = weights[i - 1];
      continue;
    }
    Random own = random.fork(groups[i]);
    weights[i] = 1;
    if (temperature_ > 0) kernels().draw_bayesian_weights(own.next(), 1, temperature_, &weights[i]);
    weights[i] = own.uniform() < rate_ ? weights[i] / rate_ : 0;
  }
}

void Sampler::draw_block(const SampleSource& source, Block& block, Random random, Random by_group) {
  const std::size_t count = block.positions.size();
  float* weights = &weights_[block.positions.begin];
  std::uint16_t* drawn = &drawn_[block.positions.begin];
  // With groups, `weigh_groups` does the drawing: a group that is left out gets weight 0. Every row
  // of positive weight is then taken with probability 1.
  const RowSampling sampling = source.groups != nullptr ? RowSampling::kUniform : sampling_;
  const float probability = source.groups != nullptr ? 1 : rate_;
  if (source.groups != nullptr) {
    weigh_groups(source.groups + block.positions.begin, count, by_group, weights);
  } else if (temperature_ > 0) {
    kernels().draw_bayesian_weights(random.next(), count, temperature_, weights);
  } else {
    std::fill_n(weights, count, 1.0F);
  }

  std::array<float, kSamplingBlock> probabilities;
  std::fill_n(probabilities.data(), count, sampling == RowSampling::kUniform ? probability : 0.0F);
  block.whole = {};
  for (const DerivativeSeries& series : source.series) {
    if (!series.guides_sampling || !series.positions.contains(block.positions)) continue;
    const Derivative* derivatives = series.derivatives + block.positions.begin;
    const Magnitudes sums = kernels().sum_magnitudes(derivatives, count);
    block.whole.squared += sums.squared;
    block.whole.hessian += sums.hessian;
    if (sampling == RowSampling::kMinimalVariance) {
      const float hessian_share =
          kHessianImportance * sums.absolute / std::max(sums.hessian, 1e-20F);
      kernels().add_importance(derivatives, count, hessian_share, probabilities.data());
    }
  }
  if (sampling == RowSampling::kMinimalVariance) {
    kernels().importance_to_probabilities(probabilities.data(), weights, count, rate_);
  }
  if (sampling == RowSampling::kNone) {
    std::iota(drawn, drawn + count, std::uint16_t{0});
    block.drawn = count;
  } else {
    block.drawn = kernels().draw_rows(random.next(), probabilities.data(), count, weights, drawn);
  }

  block.largest = {};
  std::array<Derivative, kSamplingBlock> weighted;
  for (const DerivativeSeries& series : source.series) {
    if (!series.positions.contains(block.positions)) continue;
    weigh(block, series, weighted.data());
    const Magnitudes sums = kernels().sum_magnitudes(weighted.data(), block.drawn);
    block.largest = {std::max(block.largest.gradient, sums.absolute),
                     std::max(block.largest.hessian, sums.hessian)};
  }
}

void Sampler::weigh(const Block& block, const DerivativeSeries& series,
                    Derivative* weighted) const {
  const Derivative* derivatives = series.derivatives + block.positions.begin;
  const std::uint16_t* drawn = &drawn_[block.positions.begin];
  const float* weights = &weights_[block.positions.begin];
  for (std::size_t i = 0; i < block.drawn; ++i) {
    const Derivative derivative = derivatives[drawn[i]];
    weighted[i] = {derivative.gradient * weights[i], derivative.hessian * weights[i]};
  }
}

void Sampler::cut_shards(const SampleSource& source) {
  sample_.size = 0;
  for (Block& block : blocks_) {
    block.first_entry = sample_.size;
    sample_.size += block.drawn;
  }
  // Every thread gets the same number of shards, and all shards are of about one size.
  const std::size_t shard_count =
      pool_.size() * ceil_div(sample_.size + 1, pool_.size() * kShardEntries);
  const std::size_t shard_size =
      std::max(ceil_div(sample_.size + 1, shard_count), kLeastShardEntries);
  const auto shard_of = [&](const Block& block) {
    return (block.first_entry + block.drawn / 2) / shard_size;
  };
  static_assert(kShardEntries + kSamplingBlock <= kMaxShardEntries);

  sample_.has_tails = source.has_tails;
  sample_.shards.clear();
  sample_.channels.resize(source.series.size());
  for (const Block& block : blocks_) {
    if (block.starts_series || shard_of(block) != shard_of(*(&block - 1))) {
      sample_.shards.push_back({block.first_entry, block.first_entry});
    }
    sample_.shards.back().end += block.drawn;
    for (std::size_t index = 0; index < source.series.size(); ++index) {
      const Range positions = source.series[index].positions;
      Sample::Channel& channel = sample_.channels[index];
      if (positions.begin == block.positions.begin)
        channel.shards.begin = sample_.shards.size() - 1;
      if (positions.end == block.positions.end) {
        channel.shards.end = sample_.shards.size();
        scratch(channel.derivatives, sample_.shards.back().end);
      }
    }
  }
  scratch(sample_.rows, sample_.size);
}

Derivative Sampler::choose_scale() {
  constexpr double kTiny = 1e-25;
  std::array<double, 5> sums = {};
  if (sample_.workers.rank() == 0) sums = {kTiny, kTiny + l2_, 0, kTiny, 0};
  auto& [gradient, hessian, whole_squared, whole_hessian, entries] = sums;
  for (const Block& block : blocks_) {
    gradient += block.largest.gradient;
    hessian += block.largest.hessian;
    whole_squared += block.whole.squared;
    whole_hessian += block.whole.hessian;
  }
  entries = static_cast<double>(sample_.size);
  sample_.workers.add_up(sums);
  if (entries > kMaxEntries)
    throw std::invalid_argument("a tree can be grown on at most 10^9 rows; lower subsample");
  const double gradient_scale = kFixedPointTotal / gradient;
  sample_.hessian_scale = kFixedPointTotal / hessian;
  sample_.null_deviation =
      gradient_scale * std::sqrt(whole_squared / whole_hessian / sample_.hessian_scale);
  return {static_cast<float>(gradient_scale), static_cast<float>(sample_.hessian_scale)};
}

void Sampler::store_block(const SampleSource& source, const Block& block, Derivative scale,
                          Random random) {
  RowIndex* rows = sample_.rows.data() + block.first_entry;
  const auto first = static_cast<RowIndex>(block.positions.begin);
  std::transform(&drawn_[first], &drawn_[first] + block.drawn, rows,
                 [first](RowIndex offset) { return first + offset; });
  if (source.rows != nullptr) {
    std::transform(rows, rows + block.drawn, rows,
                   [&](RowIndex position) { return source.rows[position]; });
  }
  std::array<Derivative, kSamplingBlock> weighted;
  for (std::size_t index = 0; index < source.series.size(); ++index) {
    if (!source.series[index].positions.contains(block.positions)) continue;
    weigh(block, source.series[index], weighted.data());
    kernels().quantize(random.next(), weighted.data(), block.drawn, scale,
                       sample_.channels[index].derivatives.data() + block.first_entry);
  }
}

}  // namespace tabbyboost
