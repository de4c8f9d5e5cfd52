#include "predict/bin_lookup.h"

#include <algorithm>
#include <array>

#include "simd/kernels.h"

namespace tabbyboost {

BinLookup::BinLookup(const CategoryTable& table, std::uint64_t key_space)
    : statistics_(table.statistics.size()), width_(ceil_div(statistics_, sizeof(Word))) {
  const auto pack = [&](const std::uint8_t* bins, Word* words) {
    for (std::size_t word = 0; word < width_; ++word, bins += sizeof(Word)) {
      Word packed = 0;
      const std::size_t size = std::min(sizeof(Word), statistics_ - word * sizeof(Word));
      for (std::size_t byte = 0; byte < size; ++byte) packed |= Word{bins[byte]} << 8 * byte;
      words[word] = packed ^ 0x80808080;
    }
  };
  std::vector<std::uint8_t> unseen_bins;
  for (const Statistic& statistic : table.statistics) unseen_bins.push_back(statistic.unseen_bin);
  const std::size_t keys = table.keys.size();
  // An array of all keys is used where it is little larger than a hash table would be.
  const bool is_direct = key_space <= (1024 + 12 * keys) / width_;
  words_.resize(width_ * (is_direct ? key_space : (width_ == 1 ? 1 : keys + 1)));
  pack(unseen_bins.data(), words_.data());
  if (is_direct) {
    for (std::size_t word = width_; word < words_.size(); ++word) words_[word] = words_[word - width_];
    for (std::size_t index = 0; index < keys; ++index) {
      pack(&table.bins[index * statistics_], &words_[table.keys[index] * width_]);
    }
    return;
  }
  const Entry empty{kNoKey, width_ == 1 ? words_[0] : 0};
  homes_ = keys * 5 / 2 + 1;
  entries_.reserve(homes_ + 16);
  entries_.assign(homes_ + 1, empty);
  for (std::size_t index = 0; index < keys; ++index) {
    auto payload = static_cast<Word>(index + 1);
    pack(&table.bins[index * statistics_], width_ == 1 ? &payload : &words_[payload * width_]);
    const std::size_t place = locate(table.keys[index]);
    entries_[place] = {table.keys[index], payload};
    if (place + 1 == entries_.size()) entries_.insert(entries_.end(), empty);
  }
}

void BinLookup::fill(const std::uint64_t* keys, std::size_t count, std::int8_t* slots) const {
  std::array<Word, kPredictBlock> found;
  if (entries_.empty()) {
    for (std::size_t row = 0; row < count; ++row) found[row] = static_cast<Word>(keys[row]);
  } else {
    constexpr std::size_t kAhead = 24;
    for (std::size_t row = 0; row < std::min(count, kAhead); ++row) prefetch(keys[row]);
    for (std::size_t row = 0; row < count; ++row) {
      if (row + kAhead < count) __builtin_prefetch(&entries_[home(keys[row + kAhead])]);
      found[row] = find(keys[row]);
    }
  }
  for (std::size_t word = 0; word < width_; ++word) {
    std::array<Word, kPredictBlock> values;
    const bool is_inline = width_ == 1 && !entries_.empty();
    for (std::size_t row = 0; !is_inline && row < count; ++row) {
      values[row] = words_[found[row] * width_ + word];
    }
    const std::size_t first = word * sizeof(Word);
    kernels().spread_bytes(is_inline ? found.data() : values.data(), count,
                           std::min(sizeof(Word), statistics_ - first), slots + first * kPredictBlock);
  }
}

}  // namespace tabbyboost
