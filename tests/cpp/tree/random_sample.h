// Random columns and derivatives for the tests of the split search.
#pragma once

#include <cstdint>
#include <vector>

#include "test_data.h"
#include "tree/sample.h"

namespace tabbyboost {

/// A column's bins, both as plain numbers and in the form that the search reads.
struct RandomColumn {
  RandomColumn(Random& random, std::size_t rows, std::size_t bins)
      : bin_count(bins),
        wide(random_below<std::uint16_t>(random, rows, bins)),
        narrow(wide.begin(), wide.end()) {}

  BinView view() const {
    return bin_count > 256 ? BinView{wide.data(), true} : BinView{narrow.data(), false};
  }
  std::size_t bin(std::size_t row) const { return wide[row]; }
  bool goes_right(std::size_t row, BinTest test) const {
    return (test.low <= bin(row) && bin(row) <= test.high) == test.inside_goes_right;
  }

  std::size_t bin_count;
  std::vector<std::uint16_t> wide;
  std::vector<std::uint8_t> narrow;
};

inline constexpr std::size_t kSampleShards = 5;

/// Draws `size` entries from `rows` rows. With tails, each output has a body over the first shards
/// and a tail over the next, and the boundary between them differs from one output to another.
inline Sample random_sample(Random& random, std::size_t rows, std::size_t size, std::size_t outputs,
                            bool has_tails) {
  Sample sample;
  sample.size = size;
  sample.has_tails = has_tails;
  sample.rows.resize(size);
  for (RowIndex& row : sample.rows) row = static_cast<RowIndex>(random.below(rows));
  for (std::size_t shard = 0; shard < kSampleShards; ++shard)
    sample.shards.push_back(nth_part(shard, kSampleShards, size));
  const auto add_channel = [&](Range shards) {
    auto& channel = sample.channels.emplace_back();
    channel.shards = shards;
    // Entries outside the shards get derivatives too, so that reading them would show.
    channel.derivatives.resize(size);
    for (PackedSum& derivative : channel.derivatives) {
      const int gradient = random_signed(random, 1000);
      derivative = packed_sum(gradient, static_cast<int>(random.below(200)));
    }
  };
  for (std::size_t output = 0; output < outputs; ++output) {
    add_channel({0, has_tails ? 2 + output : kSampleShards});
    if (has_tails) add_channel({2 + output, 4 + output});
  }
  return sample;
}

/// The entries that one channel covers.
inline Range entries_of(const Sample& sample, std::size_t channel) {
  const Range shards = sample.channels[channel].shards;
  return {sample.shards[shards.begin].begin, sample.shards[shards.end - 1].end};
}

}  // namespace tabbyboost
