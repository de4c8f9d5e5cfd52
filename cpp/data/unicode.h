// The little that reading text needs of Unicode. Saved models depend on these rules, so they are
// fixed at Unicode 14, and do not come from the system.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tabbyboost {

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

enum class CharacterKind : std::uint8_t {
  kLetter,
  kDigit,
  kAlone,  ///< A word by itself: ! ? % # @, a currency sign, an emoji, or of an unspaced script.
  kMark,
  kApostrophe,
  kSpace,
  kInvisible,
  kOther,
};

CharacterKind kind_of(char32_t character);

/// Takes the first character of text that is not empty. If its UTF-8 is malformed there is none,
/// and one byte is taken.
inline std::optional<char32_t> take_character(std::string_view& text) {
  const std::string_view bytes = text;
  text.remove_prefix(1);
  const auto first = static_cast<std::uint8_t>(bytes[0]);
  if (first < 0x80) return first;
  const auto size = static_cast<std::size_t>(std::countl_one(first));
  if (size == 1 || size > 4 || size > bytes.size()) return {};
  char32_t character = first & (0x7fU >> size);
  for (std::size_t index = 1; index < size; ++index) {
    if ((bytes[index] & 0xc0) != 0x80) return {};
    character = character << 6 | (bytes[index] & 0x3f);
  }
  constexpr char32_t kLeastOfSize[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
  if (character < kLeastOfSize[size] || character > 0x10ffff || is_surrogate) return {};
  text.remove_prefix(size - 1);
  return character;
}

/// The text without the spaces of any kind, and the invisible characters, at its ends.
std::string_view trim(std::string_view text);

/// Replaces `folded` by the form in which texts are equal if they differ only in letter case,
/// padding, the kind or number of spaces between words, or the encoding of accents. This is
/// Unicode's canonical caseless form (section 3.13), without invisible characters. Malformed bytes
/// are kept. `text` must not be a part of `folded`.
void fold_text(std::string_view text, std::string& folded);

}  // namespace tabbyboost
