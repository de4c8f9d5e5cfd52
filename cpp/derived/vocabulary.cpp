#include "derived/vocabulary.h"

#include <algorithm>

#include "data/spelling.h"

namespace tabbyboost {

bool Vocabulary::add_word(std::string_view word) {
  if (word_places_.insert(hash_text(word)) <= words_.size()) return false;
  words_.push_back(word);
  return true;
}

bool Vocabulary::add_pair(std::uint64_t pair) {
  if (pair_places_.insert(pair) <= pairs_.size()) return false;
  pairs_.push_back(pair);
  return true;
}

std::span<const std::string_view> TermFinder::split(Cell cell) {
  if (cell.kind == CellKind::kText) return splitter_.split(cell.text());
  return splitter_.split(cell.is_missing() ? "" : spell(cell));
}

std::span<const Term> TermFinder::find(const Vocabulary& vocabulary, Cell cell) {
  for (const Term term : terms_) is_found_[term] = 0;
  terms_.clear();
  is_found_.resize(std::max(is_found_.size(), vocabulary.size()));
  const auto note = [&](Term term) {
    if (term == Vocabulary::kNoTerm || is_found_[term] != 0) return;
    terms_.push_back(term);
    is_found_[term] = 1;
  };
  const std::span words = split(cell);
  word_terms_.resize(words.size());
  std::ranges::transform(words, word_terms_.begin(),
                         [&](std::string_view word) { return vocabulary.find_word(word); });
  std::ranges::for_each(word_terms_, note);
  for (std::size_t index = 1; index < words.size(); ++index)
    note(vocabulary.find_pair(word_terms_[index - 1], word_terms_[index]));
  return terms_;
}

}  // namespace tabbyboost
