#include "data/unicode.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>

namespace tabbyboost {
namespace {

using enum CharacterKind;

/// The characters from `first` up to the next run are alike.
struct CodeRun {
  char32_t first;
  CharacterKind kind;
  std::uint8_t combining_class = 0;  ///< Adjacent marks are ordered by this, unless it is 0.
};

// kRuns; and kFoldings, whose rows hold a character and then the up to four that it folds to.
#include "data/unicode_tables.inc"

constexpr char32_t kIotaSubscript = 0x345;
constexpr char32_t kIota = 0x3b9;

constexpr char32_t key_of(const CodeRun& run) { return run.first; }
constexpr char32_t key_of(const char32_t* folding) { return folding[0]; }

/// The last of the sorted rows whose key is at most `character`, or else the first row. An index
/// by blocks of characters leaves a step or two, where a binary search would take twelve.
template <const auto& kRows>
const auto& find_row(char32_t character) {
  constexpr std::size_t kBlockSize = 16, kBlocks = 0x30000 / kBlockSize;  // Few rows lie beyond.
  static constexpr auto kAdvance = [](std::size_t row, std::size_t key) {
    while (row + 1 < std::size(kRows) && key_of(kRows[row + 1]) <= key) ++row;
    return static_cast<std::uint16_t>(row);
  };
  static constexpr auto kRowOfBlock = [] {
    std::array<std::uint16_t, kBlocks> rows{};
    for (std::size_t block = 1; block < kBlocks; ++block)
      rows[block] = kAdvance(rows[block - 1], block * kBlockSize);
    return rows;
  }();
  return kRows[kAdvance(kRowOfBlock[std::min(character / kBlockSize, kBlocks - 1)], character)];
}

bool is_ascii(char byte) { return static_cast<std::uint8_t>(byte) < 0x80; }
bool is_ascii_space(char byte) {
  return (byte >= 0x1c && byte <= ' ') || (byte >= 9 && byte <= 13);
}
bool is_visible_ascii(char byte) { return is_ascii(byte) && byte > ' '; }

/// Whether the text is a single space or invisible character.
bool is_padding(std::string_view text) {
  const std::optional<char32_t> character = take_character(text);
  if (!character || !text.empty()) return false;
  return kind_of(*character) == kSpace || kind_of(*character) == kInvisible;
}

/// Takes all up to the first byte that is not ASCII.
std::string_view take_ascii(std::string_view& text) {
  std::size_t size = 0;
  for (std::uint64_t bytes = 0; size + sizeof bytes <= text.size(); size += sizeof bytes) {
    std::memcpy(&bytes, &text[size], sizeof bytes);
    if (bytes & 0x8080808080808080) break;
  }
  while (size < text.size() && is_ascii(text[size])) ++size;
  const std::string_view ascii = text.substr(0, size);
  text.remove_prefix(size);
  return ascii;
}

void encode(char32_t character, std::string& text) {
  const int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  constexpr char32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLeads[following] | character >> 6 * following);
  for (int index = following - 1; index >= 0; --index)
    text += static_cast<char>(0x80 | (character >> 6 * index & 0x3f));
}

/// Appends the folded form of what it is given to a string.
class Folder {
 public:
  explicit Folder(std::string& folded) : folded_(folded) {}

  void add_ascii(std::string_view ascii) {
    end_marks();
    const std::size_t start = folded_.size();
    bool follows_space = start == 0 || folded_.back() == ' ';
    folded_ += ascii;
    char* const added = &folded_[start];
    // These two loops vectorise, and most text needs no more.
    for (std::size_t index = 0; index < ascii.size(); ++index) {
      const char byte = added[index];
      added[index] = static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
    }
    std::uint8_t is_untidy = ascii[0] < ' ' || (ascii[0] == ' ' && follows_space);
    for (std::size_t index = 1; index < ascii.size(); ++index) {
      const char least = ascii[index - 1] == ' ' ? '!' : ' ';
      is_untidy |= ascii[index] < least;
    }
    if (!is_untidy) return;

    std::size_t size = 0;
    for (const char byte : std::string_view(added, ascii.size())) {
      const bool is_space = is_ascii_space(byte);
      added[size] = is_space ? ' ' : byte;
      size += !(is_space & follows_space);
      follows_space = is_space;
    }
    folded_.resize(start + size);
  }

  void add_malformed(char byte) {
    end_marks();
    folded_ += byte;
  }

  void add_character(char32_t character) {
    constexpr char32_t kFirstHangul = 0xac00, kLeads = 19, kVowels = 21, kTails = 28;
    if (const char32_t syllable = character - kFirstHangul; syllable < kLeads * kVowels * kTails) {
      end_marks();
      encode(0x1100 + syllable / kTails / kVowels, folded_);
      encode(0x1161 + syllable / kTails % kVowels, folded_);
      if (syllable % kTails != 0) encode(0x11a7 + syllable % kTails, folded_);
    } else if (const auto& row = find_row<kFoldings>(character); row[0] == character) {
      for (std::size_t part = 1; part < std::size(row) && row[part] != 0; ++part)
        add_folded(row[part]);
    } else {
      add_folded(character);
    }
  }

  void finish() {
    end_marks();
    if (folded_.ends_with(' ')) folded_.pop_back();
  }

 private:
  void add_folded(char32_t character) {
    const CodeRun& run = find_row<kRuns>(character);
    if (run.kind == kInvisible) return;
    if (run.kind == kSpace) return add_ascii(" ");
    if (run.combining_class == 0) {
      end_marks();
    } else {
      if (last_class_ == 0) marks_start_ = folded_.size();
      must_rewrite_ |= run.combining_class < last_class_ || character == kIotaSubscript;
      last_class_ = run.combining_class;
    }
    encode(character, folded_);
  }

  void end_marks() {
    if (must_rewrite_) rewrite_marks();
    must_rewrite_ = false;
    last_class_ = 0;
  }

  /// Sorts the final marks, and folds the one that has a case. A pass for each class present, of
  /// which there are few, is stable, takes linear time and needs no second buffer.
  void rewrite_marks() {
    constexpr int kNoClass = 256;
    const std::size_t end = folded_.size();
    for (int wanted = 0; wanted != kNoClass;) {
      int next = kNoClass;
      for (std::size_t place = marks_start_; place < end;) {
        std::string_view rest(&folded_[place], end - place);
        const char32_t mark = take_character(rest).value_or(0);
        place = end - rest.size();
        const int found = find_row<kRuns>(mark).combining_class;
        if (found == wanted) encode(mark == kIotaSubscript ? kIota : mark, folded_);
        if (found > wanted) next = std::min(next, found);
      }
      wanted = next;
    }
    folded_.erase(marks_start_, end - marks_start_);
  }

  std::string& folded_;
  std::size_t marks_start_ = 0;  ///< Where the final run of marks starts, if `last_class_` is set.
  std::uint8_t last_class_ = 0;
  bool must_rewrite_ = false;
};

}  // namespace

CharacterKind kind_of(char32_t character) { return find_row<kRuns>(character).kind; }

std::string_view trim(std::string_view text) {
  while (!text.empty() && !is_visible_ascii(text.front())) {
    std::string_view rest = text;
    take_character(rest);
    if (!is_padding(text.substr(0, text.size() - rest.size()))) break;
    text = rest;
  }
  while (!text.empty() && !is_visible_ascii(text.back())) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
    if (!is_padding(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

void fold_text(std::string_view text, std::string& folded) {
  folded.clear();
  Folder folder(folded);
  while (!text.empty()) {
    const char first = text.front();
    if (is_ascii(first)) {
      folder.add_ascii(take_ascii(text));
    } else if (const std::optional<char32_t> character = take_character(text)) {
      folder.add_character(*character);
    } else {
      folder.add_malformed(first);
    }
  }
  folder.finish();
}

}  // namespace tabbyboost
