// The totals of categories whose rows are spread over workers.
//
// Workers number categories in their own ways, so totals travel under keys that all agree on. Each
// key has an owner, chosen by its hash, who adds up what the workers have and answers each of them.
// No process sees all the keys, until they are in the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "categorical/ordered_sums.h"
#include "categorical/projection.h"
#include "support/thread_pool.h"
#include "support/workers.h"

namespace tabbyboost {

/// All arrays are by this process's ids.
struct KeyedTotals {
  Buffer<std::uint64_t> keys;  ///< `kNoKey` for an id that no row has.
  // These two cover this worker's rows before `share_totals`, and all the workers' rows after it.
  Buffer<CategoryTotal> totals;
  Buffer<double> counts;        ///< Of training rows.
  std::size_t permutation = 0;  ///< Each permutation puts the workers in another order.

  // `share_totals` fills in the rest.
  /// The totals of the workers that come before this one in the permutation.
  Buffer<CategoryTotal> earlier = {};
  /// Of the workers with training rows of a key, a random one has this set, and puts it in the
  /// model.
  std::vector<std::uint8_t> is_kept = {};
  /// The number of keys with training rows at any worker.
  std::size_t distinct = 0;
};

/// Adds up the totals and counts over all workers, in two rounds of messages for the whole batch.
void share_totals(ThreadPool& pool, Workers workers, std::span<KeyedTotals> batch);

}  // namespace tabbyboost
