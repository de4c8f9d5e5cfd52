// The binned statistics of projections, computed on demand and kept by recency within a budget.
// A column is the same whenever it is computed, so the budget changes only the time taken.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "categorical/permutation.h"
#include "categorical/projection.h"
#include "categorical/recipes.h"
#include "categorical/shared_totals.h"
#include "support/thread_pool.h"

namespace tabbyboost {

class StatisticStore {
 public:
  struct Entry {
    const Projection* projection = nullptr;
    std::size_t distinct = 0;  ///< Values among the training rows; known once it has been filled.

   private:
    friend class StatisticStore;
    const Entry* base = nullptr;  ///< With `added`, how to form the ids if they are not there yet.
    FeatureIndex added = 0;
    RowIds ids;
    Buffer<CategoryId> own_ids;
    Buffer<std::uint8_t> count_bins;
    std::map<std::size_t, Buffer<std::uint8_t>> target_bins;  ///< By target and permutation.
    std::size_t last_used = 0;
  };

  /// The statistics of one target of an entry, under one permutation.
  struct Request {
    Entry* entry;
    std::size_t target;
    std::size_t permutation;
  };

  StatisticStore(ThreadPool& pool, const BinnedTable& table, const IdCombiner& combiner,
                 const Recipes& recipes, std::span<const Permutation> permutations,
                 std::size_t budget_bytes);

  /// Drops the least recent entries that exceed the budget. Until the next call, all stay valid.
  void start_tree();

  Entry& single(FeatureIndex feature);
  /// The entry of a projection with conditions alone, which serves only as a base.
  Entry& conditions_only(const Projection& projection);
  Entry& extension(Entry& base, FeatureIndex feature);
  /// The entry of any projection with features, by way of its parts.
  Entry& entry_of(const Projection& projection);

  /// Computes whatever is missing, counts included.
  void fill(std::span<const Request> requests);

  /// Training rows have their ordered statistics, and later rows those of all the training rows.
  BinView column(const Entry& entry, StatisticId statistic, std::size_t permutation) const;

 private:
  struct Job {
    Request request;
    std::uint8_t* bins;
    bool with_count;
    const KeyedTotals* shared = nullptr;  ///< Null unless there are other workers.
  };
  struct alignas(kCacheLine) Workspace {
    RowIds ids;  ///< Those of the current job.
    Buffer<CategoryId> passing_ids;
    std::vector<Buffer<CategoryId>> id_spaces;
    std::vector<std::vector<RowIndex>> dealt_rows;  ///< By run of the order, then by hand.
    Buffer<CategoryTotal> totals;
    Buffer<CategorySum> sums;
    Buffer<std::uint8_t> count_bins;  ///< By id, for training rows and then for later rows.
  };
  /// Buffers of one size that evicted entries left behind. Reusing them avoids the page faults of
  /// fresh memory.
  template <class T>
  struct Spares {
    std::size_t per_row;
    std::vector<Buffer<T>> buffers = {};
  };

  Entry& touch(const Projection& projection);
  void evict(Entry& entry);
  template <class T>
  T* take(Spares<T>& spares, Buffer<T>& buffer);
  template <class T>
  void give_back(Spares<T>& spares, Buffer<T>& buffer);
  void keep_ids(Entry& entry);
  template <class Work>
  void share_out(std::size_t count, const Work& work);
  RowIds form_ids(ThreadPool& pool, const Entry& entry, Workspace& space, CategoryId* ids) const;
  void form_kept_ids();
  void plan_jobs(std::span<const Request> requests);
  std::vector<KeyedTotals> share(std::span<Job> jobs) const;
  void run(std::span<const Job> jobs);
  void sum(ThreadPool& pool, const Job& job, Workspace& space) const;
  void sum_in_hands(ThreadPool& pool, const Request& request, Workspace& space) const;
  std::size_t bin_counts_by_id(ThreadPool& pool, Workspace& space) const;
  void bin_rows(const Job& job, Range rows, Workspace& space) const;

  ThreadPool& pool_;
  const BinnedTable& table_;
  const Recipes& recipes_;
  std::span<const Permutation> permutations_;
  const IdCombiner& combiner_;
  std::size_t budget_bytes_;
  std::size_t charged_rows_;  ///< The most that any worker has, so that all evict alike.
  std::size_t held_bytes_ = 0;
  std::size_t held_before_tree_ = 0;
  std::size_t tree_ = 0;
  std::map<Projection, Entry> entries_;
  Spares<CategoryId> spare_ids_;
  Spares<std::uint8_t> spare_counts_;
  Spares<std::uint8_t> spare_targets_;
  std::vector<Workspace> workspaces_;
  std::vector<Entry*> unformed_;
  std::vector<Job> jobs_;
};

}  // namespace tabbyboost
