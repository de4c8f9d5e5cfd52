#include "categorical/statistic_store.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <utility>

namespace tabbyboost {
namespace {

constexpr std::size_t kBinningBlock = 2048;

}  // namespace

StatisticStore::StatisticStore(ThreadPool& pool, const BinnedTable& table,
                               const IdCombiner& combiner, const Recipes& recipes,
                               std::span<const Permutation> permutations, std::size_t budget_bytes)
    : pool_(pool),
      table_(table),
      recipes_(recipes),
      permutations_(permutations),
      combiner_(combiner),
      budget_bytes_(budget_bytes),
      charged_rows_(table.workers.greatest(table.rows)),
      spare_ids_{1},
      spare_counts_{1},
      spare_targets_{recipes.variant_count()},
      workspaces_(pool.size()) {}

template <class T>
T* StatisticStore::take(Spares<T>& spares, Buffer<T>& buffer) {
  if (!spares.buffers.empty()) {
    buffer = std::move(spares.buffers.back());
    spares.buffers.pop_back();
  }
  buffer.resize(spares.per_row * table_.rows);
  held_bytes_ += spares.per_row * charged_rows_ * sizeof(T);
  return buffer.data();
}

template <class T>
void StatisticStore::give_back(Spares<T>& spares, Buffer<T>& buffer) {
  if (buffer.empty()) return;
  held_bytes_ -= spares.per_row * charged_rows_ * sizeof(T);
  spares.buffers.push_back(std::move(buffer));
}

void StatisticStore::evict(Entry& entry) {
  give_back(spare_ids_, entry.own_ids);
  give_back(spare_counts_, entry.count_bins);
  for (auto& [key, bins] : entry.target_bins) give_back(spare_targets_, bins);
  entries_.erase(entries_.find(*entry.projection));
}

void StatisticStore::start_tree() {
  ++tree_;
  // Make room for the coming tree to add as much as the last one did. Every tree needs the
  // statistics of single features, so those are evicted only if they alone exceed the budget.
  const std::size_t room = std::min(held_bytes_ - held_before_tree_, budget_bytes_);
  if (held_bytes_ + room > budget_bytes_) {
    const auto is_single = [](const Entry* entry) {
      return entry->projection->features.size() == 1 && entry->projection->conditions.empty();
    };
    std::vector<Entry*> by_age;
    by_age.reserve(entries_.size());
    for (auto& [projection, entry] : entries_) by_age.push_back(&entry);
    std::ranges::sort(by_age, {}, [&](const Entry* entry) {
      return std::pair(is_single(entry), entry->last_used);
    });
    for (Entry* entry : by_age) {
      // Freeing a further part of the budget spreads the cost of sorting over many trees.
      constexpr std::size_t kSparePart = 8;
      const std::size_t wanted_free = is_single(entry) ? 0 : room + budget_bytes_ / kSparePart;
      if (held_bytes_ + wanted_free <= budget_bytes_) break;
      evict(*entry);
    }
  }
  held_before_tree_ = held_bytes_;
}

StatisticStore::Entry& StatisticStore::touch(const Projection& projection) {
  auto& [key, entry] = *entries_.try_emplace(projection).first;
  entry.projection = &key;
  entry.last_used = tree_;
  return entry;
}

StatisticStore::Entry& StatisticStore::single(FeatureIndex feature) {
  Entry& entry = touch({{feature}, {}});
  entry.ids = combiner_.of_feature(feature);
  return entry;
}

StatisticStore::Entry& StatisticStore::conditions_only(const Projection& projection) {
  Entry& entry = touch(projection);
  if (entry.own_ids.empty()) {
    entry.ids =
        combiner_.of_conditions(pool_, projection.conditions, take(spare_ids_, entry.own_ids));
  }
  return entry;
}

StatisticStore::Entry& StatisticStore::extension(Entry& base, FeatureIndex feature) {
  keep_ids(base);
  Entry& entry = touch(base.projection->with(feature));
  entry.base = &base;
  entry.added = feature;
  return entry;
}

StatisticStore::Entry& StatisticStore::entry_of(const Projection& projection) {
  Entry* entry =
      projection.conditions.empty() ? nullptr : &conditions_only({{}, projection.conditions});
  for (const FeatureIndex feature : projection.features) {
    entry = entry == nullptr ? &single(feature) : &extension(*entry, feature);
    form_kept_ids();
  }
  return *entry;
}

void StatisticStore::keep_ids(Entry& entry) {
  if (entry.ids.ids != nullptr) return;
  entry.ids.ids = take(spare_ids_, entry.own_ids);
  unformed_.push_back(&entry);
}

/// Calls `work(pool, index, workspace)` for each index. Each call is a task with one thread or,
/// where that would leave most threads idle, they take turns with the whole pool.
template <class Work>
void StatisticStore::share_out(std::size_t count, const Work& work) {
  constexpr std::size_t kRowsPerThread = 4096;
  if (2 * count <= std::min(pool_.size(), table_.rows / kRowsPerThread)) {
    for (std::size_t index = 0; index < count; ++index) work(pool_, index, workspaces_[0]);
    return;
  }
  pool_.for_each(count, [&](std::size_t index, std::size_t thread_index) {
    ThreadPool alone;
    work(alone, index, workspaces_[thread_index]);
  });
}

RowIds StatisticStore::form_ids(ThreadPool& pool, const Entry& entry, Workspace& space,
                                CategoryId* ids) const {
  return combiner_.extend(pool, entry.base->ids, entry.added, space.id_spaces, ids);
}

void StatisticStore::plan_jobs(std::span<const Request> requests) {
  jobs_.clear();
  for (const Request& request : requests) {
    Entry& entry = *request.entry;
    auto& bins = entry.target_bins[request.target * permutations_.size() + request.permutation];
    if (!bins.empty()) continue;
    const bool is_new = entry.count_bins.empty();
    if (is_new) take(spare_counts_, entry.count_bins);
    // Most combinations are tried once and never again, so their ids are kept only from their
    // second job on. A distributed fit reads them twice in one job, and keeps them at once.
    if (!is_new || table_.workers.size() > 1) keep_ids(entry);
    jobs_.push_back({request, take(spare_targets_, bins), is_new});
  }
}

void StatisticStore::form_kept_ids() {
  share_out(unformed_.size(), [&](ThreadPool& pool, std::size_t index, Workspace& space) {
    Entry& entry = *unformed_[index];
    entry.ids = form_ids(pool, entry, space, entry.own_ids.data());
  });
  unformed_.clear();
}

void StatisticStore::fill(std::span<const Request> requests) {
  form_kept_ids();  // Bases first.
  plan_jobs(requests);
  form_kept_ids();
  if (table_.workers.size() == 1) return run(jobs_);
  constexpr std::size_t kJobsSharedAtOnce = 12;
  for (std::size_t batch = 0; batch < ceil_div(jobs_.size(), kJobsSharedAtOnce); ++batch) {
    const Range range = nth_block(batch, kJobsSharedAtOnce, jobs_.size());
    const std::span jobs = std::span(jobs_).subspan(range.begin, range.size());
    const std::vector<KeyedTotals> totals = share(jobs);
    run(jobs);
  }
}

/// A permutation runs through all of one worker's rows, and then through the next worker's. So each
/// worker starts its sums from the totals of those before it.
std::vector<KeyedTotals> StatisticStore::share(std::span<Job> jobs) const {
  std::vector<KeyedTotals> shared(jobs.size());
  pool_.for_each(jobs.size(), [&](std::size_t index, std::size_t) {
    const auto& [entry, target, permutation] = jobs[index].request;
    auto [keys, counts] = combiner_.count_keys(*entry->projection, entry->ids);
    Buffer<CategoryTotal> totals(keys.size(), CategoryTotal{});
    recipes_.sum_target(target, permutations_[0], entry->ids, totals.data(), nullptr);
    shared[index] = {std::move(keys), std::move(totals), std::move(counts), permutation};
    jobs[index].shared = &shared[index];
  });
  share_totals(pool_, table_.workers, shared);
  return shared;
}

void StatisticStore::run(std::span<const Job> jobs) {
  share_out(jobs.size(), [&](ThreadPool& pool, std::size_t job, Workspace& space) {
    sum(pool, jobs[job], space);
    pool.for_each(pool.size(), [&](std::size_t part, std::size_t) {
      bin_rows(jobs[job], nth_part(part, pool.size(), table_.rows), space);
    });
  });
}

void StatisticStore::sum(ThreadPool& pool, const Job& job, Workspace& space) const {
  Entry& entry = *job.request.entry;
  const KeyedTotals* shared = job.shared;
  const RowIds ids = space.ids =
      entry.ids.ids != nullptr
          ? entry.ids
          : form_ids(pool, entry, space, scratch(space.passing_ids, table_.rows));
  CategoryTotal* totals = scratch(space.totals, ids.count);
  CategorySum* sums = scratch(space.sums, table_.rows);
  pool.for_each(shared == nullptr ? pool.size() : 0, [&](std::size_t part, std::size_t) {
    const Range own = nth_part(part, pool.size(), ids.count);
    std::fill_n(totals + own.begin, own.size(), CategoryTotal{});
  });
  if (shared != nullptr) std::ranges::copy(shared->earlier, totals);
  sum_in_hands(pool, job.request, space);
  const CategoryTotal* whole = shared == nullptr ? totals : shared->totals.data();
  for (std::size_t row = table_.training_rows; row < table_.rows; ++row) {
    sums[row] = to_sum(whole[ids.ids[row]]);
  }
  if (!job.with_count) return;
  if (shared == nullptr) {
    recipes_.count_rows(ids, totals);
    entry.distinct = bin_counts_by_id(pool, space);
  } else {
    for (std::size_t id = 0; id < ids.count; ++id) totals[id][1] = shared->counts[id];
    bin_counts_by_id(pool, space);
    entry.distinct = shared->distinct;
  }
}

/// A category's sums must go in order, but different categories' need not. So the rows are dealt
/// into hands by their ids, and each hand is a task.
void StatisticStore::sum_in_hands(ThreadPool& pool, const Request& request,
                                  Workspace& space) const {
  constexpr std::size_t kLeastHands = 4;  // With fewer, dealing costs what they save.
  constexpr std::size_t kIdsInLine = kCacheLine / sizeof(CategoryTotal);
  const std::span order = permutations_[request.permutation];
  const auto sum_rows = [&](std::span<const RowIndex> rows) {
    recipes_.sum_target(request.target, rows, space.ids, space.totals.data(), space.sums.data());
  };
  const std::size_t hands =
      std::bit_floor(std::min(pool.size(), ceil_div(space.ids.count, kIdsInLine)));
  if (hands < kLeastHands || recipes_.has_groups()) return sum_rows(order);
  const std::size_t runs = pool.size();
  space.dealt_rows.resize(std::max(space.dealt_rows.size(), runs * hands));
  pool.for_each(runs, [&](std::size_t run, std::size_t) {
    const std::span dealt = std::span(space.dealt_rows).subspan(run * hands, hands);
    for (std::vector<RowIndex>& hand : dealt) hand.clear();
    const Range own = nth_part(run, runs, order.size());
    for (const RowIndex row : order.subspan(own.begin, own.size()))
      dealt[space.ids.ids[row] / kIdsInLine & (hands - 1)].push_back(row);
  });
  pool.for_each(hands, [&](std::size_t hand, std::size_t) {
    for (std::size_t run = 0; run < runs; ++run) sum_rows(space.dealt_rows[run * hands + hand]);
  });
}

/// Bins each id's row count, which the caller has put in place of the weight in `space.totals`.
/// Returns how many counts are positive.
std::size_t StatisticStore::bin_counts_by_id(ThreadPool& pool, Workspace& space) const {
  const std::size_t count = space.ids.count;
  std::uint8_t* bins = scratch(space.count_bins, 2 * count);
  std::atomic<std::size_t> all_distinct = 0;
  pool.for_each(ceil_div(count, kBinningBlock), [&](std::size_t block, std::size_t) {
    std::array<CategorySum, kBinningBlock> sums;
    std::size_t distinct = 0;
    const Range ids = nth_block(block, kBinningBlock, count);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      sums[i].weight = static_cast<float>(space.totals[ids.begin + i][1]);
      distinct += sums[i].weight > 0 ? 1 : 0;
    }
    recipes_.bin_counts(sums.data(), ids.size(), 0, bins + ids.begin);
    if (table_.rows > table_.training_rows) {
      recipes_.bin_for_new_rows({.is_count = true}, sums.data(), ids.size(),
                                bins + count + ids.begin);
    }
    all_distinct += distinct;
  });
  return all_distinct;
}

void StatisticStore::bin_rows(const Job& job, Range rows, Workspace& space) const {
  const auto target = static_cast<std::uint32_t>(job.request.target);
  for (std::size_t first = rows.begin; first < rows.end; first += kBinningBlock) {
    for (std::uint32_t variant = 0; variant < recipes_.variant_count(); ++variant) {
      recipes_.bin_target({false, target, variant}, &space.sums[first],
                          std::min(kBinningBlock, rows.end - first),
                          job.bins + variant * table_.rows + first);
    }
  }
  if (!job.with_count) return;
  Entry& entry = *job.request.entry;
  const auto spread = [&](Range part, const std::uint8_t* by_id) {
    kernels().look_up_bins(space.ids.ids + part.begin, part.size(), by_id,
                           entry.count_bins.data() + part.begin);
  };
  spread(rows.intersect({0, table_.training_rows}), space.count_bins.data());
  spread(rows.intersect({table_.training_rows, table_.rows}),
         space.count_bins.data() + space.ids.count);
}

BinView StatisticStore::column(const Entry& entry, StatisticId statistic,
                               std::size_t permutation) const {
  if (statistic.is_count) return {entry.count_bins.data(), false};
  const auto& bins = entry.target_bins.at(statistic.target * permutations_.size() + permutation);
  return {bins.data() + statistic.variant * table_.rows, false};
}

}  // namespace tabbyboost
