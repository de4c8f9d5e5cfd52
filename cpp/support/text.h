// Hashing and comparing short text without calls or loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/random.h"

namespace tabbyboost {

template <class Word>
Word load_word(const void* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The first and last bytes of a text. They may overlap, and cover a text of up to 16 bytes.
struct TextEnds {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  explicit TextEnds(std::string_view text) {
    const std::size_t size = text.size();
    if (size >= 8) {
      first = load_word<std::uint64_t>(&text[0]);
      last = load_word<std::uint64_t>(&text[size - 8]);
    } else if (size >= 4) {
      first = load_word<std::uint32_t>(&text[0]);
      last = load_word<std::uint32_t>(&text[size - 4]);
    } else if (size > 0) {
      first = load_word<std::uint8_t>(&text[0]) + 256U * load_word<std::uint8_t>(&text[size / 2]);
      last = load_word<std::uint8_t>(&text[size - 1]);
    }
  }
  bool operator==(const TextEnds&) const = default;
};

/// The same on every platform. Model files depend on it, through their row sketches.
inline std::uint64_t hash_level(std::string_view text) {
  const TextEnds ends(text);
  std::uint64_t hash = (ends.first + text.size()) * 0x9e3779b97f4a7c15;
  for (std::size_t place = 8; place + 8 < text.size(); place += 8) {
    hash = mix_bits(hash ^ load_word<std::uint64_t>(&text[place]));
  }
  return mix_bits(hash ^ (hash >> 32) ^ ends.last);
}

/// Good enough to stand for the text. `hash_level` is not, since it confuses "26" with "166".
inline std::uint64_t hash_text(std::string_view text) { return hash_level(text) + text.size(); }

inline bool same_text(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.size() <= 16 ? TextEnds(a) == TextEnds(b) : a == b);
}

}  // namespace tabbyboost
