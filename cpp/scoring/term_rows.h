// The training rows of a column of text, as lists of terms.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/column.h"
#include "derived/vocabulary.h"
#include "support/buffer.h"
#include "support/thread_pool.h"

namespace tabbyboost {

/// A rarer term could give away the rows that hold it, and is too rare to learn from.
inline constexpr std::size_t kLeastRowsOfTerm = 5;

/// Up to `most_terms` of the words and pairs that most rows hold. No label has a part in it.
Vocabulary learn_vocabulary(const Column& column, RowSelection rows, std::size_t most_terms);

class TermRows {
 public:
  TermRows(ThreadPool& pool, const Vocabulary& vocabulary, const Column& column, RowSelection rows);

  std::size_t size() const { return word_counts_.size(); }
  std::span<const Term> operator[](std::size_t row) const {
    const Block& block = blocks_[row / kBlockRows];
    return {block.terms.data() + block.starts[row % kBlockRows],
            block.terms.data() + block.starts[row % kBlockRows + 1]};
  }
  float word_count(std::size_t row) const { return word_counts_[row]; }
  /// The same for rows that have the same terms.
  std::uint64_t hash(std::size_t row) const;

  /// For each of so many terms, the square of its inverse document frequency.
  std::vector<float> rarities(std::size_t terms) const;

 private:
  static constexpr std::size_t kBlockRows = 1024;
  struct Block {
    std::vector<Term> terms;
    std::vector<std::size_t> starts = {0};
  };

  std::vector<Block> blocks_;
  Buffer<float> word_counts_;
};

}  // namespace tabbyboost
