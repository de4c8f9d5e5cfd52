// Screens combinations before the pass over the rows that each one costs.
//
// A tree's splits can be extended in dozens of ways, and almost none of them ever wins. The
// proposer keeps a rating of how near each combination has come to winning, and one for each
// feature as the partner that is added, which stands in for combinations that are still untried. At
// each depth it draws a few combinations by those ratings. Any can be drawn, so none is shut out
// for good.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "categorical/projection.h"
#include "support/key_index.h"
#include "support/random.h"

namespace tabbyboost {

class CombinationProposer {
 public:
  struct Proposal {
    std::size_t base;  ///< Position among the bases.
    FeatureIndex feature;
  };

  /// All that carries over from tree to tree.
  struct Memory {
    std::vector<double> partner_rating;
    std::vector<std::uint64_t> fingerprints = {};  ///< A collision would only mislead a draw.
    std::vector<double> rating = {};
  };

  explicit CombinationProposer(const BinnedTable& table);

  const Memory& memory() const { return memory_; }
  /// Restores the memory that a snapshot holds. The proposer must not have learned anything yet.
  void recall(const Memory& memory);

  void start_tree() { proposed_.clear(); }

  /// Up to `count` extensions of `bases` by `features` that this tree has not tried yet.
  std::span<const Proposal> propose(std::span<const Projection* const> bases,
                                    std::span<const FeatureIndex> features, std::size_t count,
                                    Random random);

  /// Reports on the last proposals: for each, its best gain as a share of the winner's.
  void learn(std::span<const double> shares);

 private:
  struct Option {
    double priority;
    Proposal proposal;
    std::uint64_t fingerprint;
    std::uint64_t identity;
  };

  const BinnedTable& table_;
  std::uint64_t most_keys_;
  Memory memory_;
  KeyIndex known_;  ///< Of the fingerprints.
  std::vector<std::uint64_t> proposed_;
  std::vector<Option> options_;
  std::vector<Proposal> proposals_;
};

}  // namespace tabbyboost
