// The terms of a column of text: its words, and then its pairs of neighbouring words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "data/cell.h"
#include "data/words.h"
#include "support/key_index.h"
#include "support/text.h"
#include "support/text_list.h"

namespace tabbyboost {

using Term = std::uint32_t;

class Vocabulary {
 public:
  static constexpr Term kNoTerm = ~Term{0};
  static std::uint64_t pair_of(Term first, Term second) {
    return std::uint64_t{first} << 32 | second;
  }

  // All words come before any pair. Each tells whether the term is new.
  bool add_word(std::string_view word);
  bool add_pair(std::uint64_t pair);

  std::size_t size() const { return words_.size() + pairs_.size(); }
  const TextList& words() const { return words_; }
  const std::vector<std::uint64_t>& pairs() const { return pairs_; }

  /// A word is known by its 64-bit hash, which spares fetching its text.
  Term find_word(std::string_view word) const { return word_places_.find(hash_text(word)) - 1; }
  Term find_pair(Term first, Term second) const {
    const std::uint32_t place = pair_places_.find(pair_of(first, second));
    return place == 0 ? kNoTerm : word_places_.size() + place - 1;
  }

 private:
  TextList words_;
  std::vector<std::uint64_t> pairs_;
  KeyIndex word_places_;
  KeyIndex pair_places_;
};

/// Finds the terms of one text after another. One thread uses one finder.
class TermFinder {
 public:
  /// The words of text, or of the spelling of another value. They last until the next call.
  std::span<const std::string_view> split(Cell cell);

  /// The distinct terms of the value. They last until the next call, as do the answers below.
  std::span<const Term> find(const Vocabulary& vocabulary, Cell cell);
  bool has_found(Term term) const { return is_found_[term] != 0; }
  /// The term of each of the value's words, or `kNoTerm`.
  std::span<const Term> word_terms() const { return word_terms_; }

 private:
  WordSplitter splitter_;
  std::vector<Term> word_terms_;
  std::vector<Term> terms_;
  std::vector<std::uint8_t> is_found_;
};

}  // namespace tabbyboost
