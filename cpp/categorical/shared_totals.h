// The totals of categories whose rows are spread over peers.
//
// Peers number categories in their own ways, so totals travel under keys that all agree on. Each
// key has an owner, chosen by its hash, who adds up what the peers have and answers each of them.
// No process sees all the keys, until they are in the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "categorical/ordered_sums.h"
#include "categorical/projection.h"
#include "support/peers.h"
#include "support/team.h"

namespace tabbyboost {

/// All arrays are by this process's ids.
struct KeyedTotals {
  Buffer<std::uint64_t> keys;  ///< `kNoKey` for an id that no row has.
  // These two are this process's own until they are shared, and then all the peers'.
  Buffer<CategoryTotal> totals;
  Buffer<double> counts;  ///< Of training rows.
  std::size_t fold = 0;   ///< Each fold puts the peers in another order.

  // What sharing tells besides.
  Buffer<CategoryTotal> earlier = {};  ///< The totals of the peers that come before this one.
  std::vector<std::uint8_t> is_kept =
      {};                    ///< Set at one random peer with training rows of the key.
  std::size_t distinct = 0;  ///< The keys with training rows anywhere.
};

/// Takes two rounds for the whole batch.
void share_totals(Team& team, Peers peers, std::span<KeyedTotals> batch);

}  // namespace tabbyboost
