// From the key of a category table to its statistics' slot values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "model/model.h"
#include "support/buffer.h"
#include "support/text.h"

namespace tabbyboost {

/// Bins run from 0 to 255, but processors compare signed bytes.
constexpr std::int8_t to_slot_value(std::size_t bin) {
  return static_cast<std::int8_t>(bin ^ 0x80);
}

/// A key's values come in words of four. If there is only one word, a single cache miss finds it.
class BinLookup {
 public:
  using Word = std::uint32_t;

  BinLookup(const CategoryTable& table, std::uint64_t key_space);

  /// Fills one slot of a block for each statistic.
  void fill(const std::uint64_t* keys, std::size_t count, std::int8_t* slots) const;

  void prefetch(std::uint64_t key) const {
    __builtin_prefetch(entries_.empty() ? static_cast<const void*>(&words_[key * width_])
                                        : &entries_[home(key)]);
  }
  /// Writes the values of one key, and up to three bytes past them.
  void copy(std::uint64_t key, std::int8_t* values) const {
    if (width_ == 1) {
      const Word word = entries_.empty() ? words_[key] : find(key);
      std::memcpy(values, &word, sizeof word);
    } else {
      std::memcpy(values, &words_[(entries_.empty() ? key : find(key)) * width_], width_ * sizeof(Word));
    }
  }

 private:
#pragma pack(push, 4)
  struct Entry {
    std::uint64_t key;
    Word payload;  ///< The one word, or else the key's row in `words_`.
  };
#pragma pack(pop)
  static constexpr std::uint64_t kNoKey = ~std::uint64_t{0};

  std::size_t home(std::uint64_t key) const {
    return (((key ^ (key >> 32)) * 0x9e3779b97f4a7c15) >> 32) * homes_ >> 32;
  }
  /// An empty entry has the payload of unseen keys, and one always lies ahead.
  std::size_t locate(std::uint64_t key) const {
    std::size_t place = home(key);
    // One test for both ways to end, since which of them it is cannot be predicted.
    while (std::min(entries_[place].key ^ key, ~entries_[place].key) != 0) ++place;
    return place;
  }
  Word find(std::uint64_t key) const { return entries_[locate(key)].payload; }

  std::size_t statistics_;
  std::size_t width_;      ///< In words.
  Buffer<Word> words_;     ///< A row for each possible key, or the unseen row and then the known.
  Buffer<Entry> entries_;  ///< Empty if `words_` is by key.
  std::size_t homes_ = 0;
};

}  // namespace tabbyboost
