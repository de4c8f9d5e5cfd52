#include "data/words.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "data/unicode.h"

namespace tabbyboost {
namespace {

using enum CharacterKind;

/// Takes the first character of text that is not empty.
CharacterKind take_kind(std::string_view& text) {
  const std::optional<char32_t> character = take_character(text);
  return character ? kind_of(*character) : kOther;
}

bool starts_with_letter(std::string_view text) {
  return !text.empty() && take_kind(text) == kLetter;
}

/// What a byte of folded text is, where that can be told from the byte alone.
enum ByteKind : std::uint8_t { kGap = 0, kLetterOrDigit = 1, kNeedsCare = 2 };

constexpr auto kByteKinds = [] {
  std::array<ByteKind, 256> kinds{};
  for (std::size_t byte = 0x80; byte < kinds.size(); ++byte) kinds[byte] = kNeedsCare;
  for (const unsigned char byte : std::string_view("'!?$%#@")) kinds[byte] = kNeedsCare;
  for (const unsigned char byte : std::string_view("abcdefghijklmnopqrstuvwxyz0123456789"))
    kinds[byte] = kLetterOrDigit;
  return kinds;
}();

}  // namespace

std::span<const std::string_view> WordSplitter::split(std::string_view text) {
  fold_text(text, folded_);
  folded_ += ' ';  // Ends the last word.
  // The text is copied onto itself, without the apostrophes that join letters.
  std::string_view rest = folded_;
  char* kept = folded_.data();
  std::size_t count = 0;        // Of edges. It is odd inside a word.
  CharacterKind base = kOther;  // The kind of the last character that is not a mark.

  while (!rest.empty()) {
    // A stretch of plain ASCII, with no branch that depends on where its words end.
    constexpr std::size_t kLongestStretch = 1024;
    if (edges_.size() < count + kLongestStretch + 2) edges_.resize(count + kLongestStretch + 2);
    char** const edges = edges_.data();
    const std::size_t limit = base == kAlone ? 0 : std::min(rest.size(), kLongestStretch);
    std::size_t size = 0;
    for (std::size_t in_word = count % 2; size < limit; ++size) {
      const char byte = rest[size];
      const std::size_t kind = kByteKinds[static_cast<std::uint8_t>(byte)];
      if (kind == kNeedsCare) break;
      edges[count] = kept;
      count += in_word ^ kind;
      in_word = kind;
      *kept++ = byte;
    }
    rest.remove_prefix(size);
    if (rest.empty()) break;
    if (size > 0) base = kind_of(static_cast<char32_t>(kept[-1]));

    // Then one character of any kind.
    const char* next = rest.data();
    const CharacterKind kind = take_kind(rest);
    if (kind == kApostrophe && base == kLetter && starts_with_letter(rest)) continue;
    if (kind != kMark) {
      const bool is_run = kind == kLetter || kind == kDigit;
      if (count % 2 == 1 && (base == kAlone || !is_run)) edges[count++] = kept;
      if (count % 2 == 0 && (kind == kAlone || is_run)) edges[count++] = kept;
      base = kind;
    }
    while (next != rest.data()) *kept++ = *next++;
  }

  words_.resize(count / 2);
  for (std::size_t word = 0; word < count / 2; ++word)
    words_[word] = {edges_[2 * word], edges_[2 * word + 1]};
  return words_;
}

}  // namespace tabbyboost
