#include "scoring/term_rows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "data/column_layout.h"

namespace tabbyboost {
namespace {

/// A vocabulary comes from a sample with about this much text, which bounds its time and memory.
constexpr double kSampleBytes = 50e6;

/// Counts the rows that each key is in.
class RowCounter {
 public:
  /// Tells whether the key is new. The keys of a row come together.
  bool add(std::uint64_t key, RowIndex row) {
    const std::size_t place = places_.insert(key);
    if (place > counts_.size()) {
      counts_.push_back({key, 1, row});
      return true;
    }
    Count& count = counts_[place - 1];
    count.rows += std::exchange(count.last_row, row) != row ? 1 : 0;
    return false;
  }

  std::uint64_t key(std::size_t place) const { return counts_[place].key; }

  /// The places, in order of first appearance, of the commonest keys. Those come first, so that
  /// their weights share cache lines.
  std::vector<std::size_t> commonest(std::size_t most) const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < counts_.size(); ++place) {
      if (counts_[place].rows >= kLeastRowsOfTerm) places.push_back(place);
    }
    std::ranges::stable_sort(places, std::greater{},
                             [&](std::size_t place) { return counts_[place].rows; });
    places.resize(std::min(places.size(), most));
    return places;
  }

 private:
  struct Count {
    std::uint64_t key;
    RowIndex rows;
    RowIndex last_row;
  };

  KeyIndex places_;
  std::vector<Count> counts_;
};

std::vector<RowIndex> sample_texts(const Column& column, RowSelection rows) {
  double bytes = 1;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Cell cell = cell_at(column, rows[index]);
    if (cell.kind == CellKind::kText) bytes += static_cast<double>(cell.text().size());
  }
  const double share = std::min(kSampleBytes / bytes, 1.0);
  return sample_rows(rows,
                     static_cast<std::size_t>(std::ceil(share * static_cast<double>(rows.size()))));
}

void learn_words(const Column& column, std::span<const RowIndex> rows, std::size_t most,
                 Vocabulary& vocabulary) {
  TermFinder finder;
  RowCounter counter;
  TextList words;
  for (const RowIndex row : rows) {
    for (const std::string_view word : finder.split(cell_at(column, row))) {
      if (counter.add(hash_text(word), row)) words.push_back(word);
    }
  }
  for (const std::size_t place : counter.commonest(most)) vocabulary.add_word(words[place]);
}

void learn_pairs(const Column& column, std::span<const RowIndex> rows, std::size_t most,
                 Vocabulary& vocabulary) {
  TermFinder finder;
  RowCounter counter;
  for (const RowIndex row : rows) {
    Term before = Vocabulary::kNoTerm;
    for (const std::string_view word : finder.split(cell_at(column, row))) {
      const Term term = vocabulary.find_word(word);
      if (before != Vocabulary::kNoTerm && term != Vocabulary::kNoTerm)
        counter.add(Vocabulary::pair_of(before, term), row);
      before = term;
    }
  }
  for (const std::size_t place : counter.commonest(most)) vocabulary.add_pair(counter.key(place));
}

}  // namespace

Vocabulary learn_vocabulary(const Column& column, RowSelection rows, std::size_t most_terms) {
  const std::vector<RowIndex> sample = sample_texts(column, rows);
  Vocabulary vocabulary;
  learn_words(column, sample, most_terms / 2, vocabulary);
  learn_pairs(column, sample, most_terms - vocabulary.size(), vocabulary);
  return vocabulary;
}

TermRows::TermRows(ThreadPool& pool, const Vocabulary& vocabulary, const Column& column,
                   RowSelection rows)
    : blocks_(ceil_div(rows.size(), kBlockRows)), word_counts_(rows.size()) {
  pool.for_each(blocks_.size(), [&](std::size_t index, std::size_t) {
    const Range own = nth_block(index, kBlockRows, rows.size());
    TermFinder finder;
    Block block;
    for (std::size_t row = own.begin; row < own.end; ++row) {
      const std::span terms = finder.find(vocabulary, cell_at(column, rows[row]));
      block.terms.insert(block.terms.end(), terms.begin(), terms.end());
      block.starts.push_back(block.terms.size());
      word_counts_[row] = static_cast<float>(finder.word_terms().size());
    }
    blocks_[index] = block;  // A copy has no spare room.
  });
}

std::uint64_t TermRows::hash(std::size_t row) const {
  const std::span terms = (*this)[row];
  return hash_text({reinterpret_cast<const char*>(terms.data()), terms.size_bytes()});
}

std::vector<float> TermRows::rarities(std::size_t terms) const {
  std::vector<RowIndex> counts(terms);
  for (const Block& block : blocks_) {
    for (const Term term : block.terms) ++counts[term];
  }
  std::vector<float> result(terms);
  std::ranges::transform(counts, result.begin(), [&](RowIndex count) {
    const double frequency = 1 + std::log(static_cast<double>(size() + 1) / (count + 1));
    return static_cast<float>(frequency * frequency);
  });
  return result;
}

}  // namespace tabbyboost
