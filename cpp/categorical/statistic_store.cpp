#include "categorical/statistic_store.h"

#include <algorithm>
#include <utility>

namespace tabbyboost {

StatisticStore::StatisticStore(Team& team, const BinnedTable& table, const Recipes& recipes,
                               std::span<const Permutation> permutations, std::size_t budget_bytes)
    : team_(team),
      table_(table),
      recipes_(recipes),
      permutations_(permutations),
      combiner_(table),
      budget_bytes_(budget_bytes),
      spare_ids_{table.rows},
      spare_counts_{table.rows},
      spare_targets_{table.rows * recipes.variant_count()},
      workspaces_(team.size()) {}

template <class T>
T* StatisticStore::take(Spares<T>& spares, Buffer<T>& buffer) {
  if (!spares.buffers.empty()) {
    buffer = std::move(spares.buffers.back());
    spares.buffers.pop_back();
  }
  buffer.resize(spares.size);
  held_bytes_ += spares.size * sizeof(T);
  return buffer.data();
}

template <class T>
void StatisticStore::give_back(Spares<T>& spares, Buffer<T>& buffer) {
  if (buffer.empty()) return;
  held_bytes_ -= spares.size * sizeof(T);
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
  if (held_bytes_ <= budget_bytes_) return;
  // Single features go last, since every tree wants them.
  std::vector<Entry*> by_age;
  by_age.reserve(entries_.size());
  for (auto& [projection, entry] : entries_) by_age.push_back(&entry);
  std::ranges::sort(by_age, {}, [](const Entry* entry) {
    return std::pair(entry->own_ids.empty(), entry->last_used);
  });
  // Going somewhat under the budget spreads the cost of sorting over many trees.
  for (Entry* entry : by_age) {
    if (held_bytes_ <= budget_bytes_ - budget_bytes_ / 8) break;
    evict(*entry);
  }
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
    entry.ids = combiner_.of_conditions(projection.conditions, take(spare_ids_, entry.own_ids));
  }
  return entry;
}

StatisticStore::Entry& StatisticStore::extension(const Entry& base, FeatureIndex feature) {
  Entry& entry = touch(base.projection->with(feature));
  entry.base = &base;
  entry.added = feature;
  return entry;
}

void StatisticStore::fill(std::span<const Request> requests) {
  unformed_.clear();
  jobs_.clear();
  for (const Request& request : requests) {
    Entry& entry = *request.entry;
    if (entry.ids.ids == nullptr) {
      entry.ids.ids = take(spare_ids_, entry.own_ids);
      unformed_.push_back(&entry);
    }
    auto& bins = entry.target_bins[request.target * permutations_.size() + request.permutation];
    if (!bins.empty()) continue;
    const bool with_count = entry.count_bins.empty();
    if (with_count) take(spare_counts_, entry.count_bins);
    jobs_.push_back({request, take(spare_targets_, bins), with_count});
  }
  team_.for_each(unformed_.size(), [&](std::size_t index, std::size_t member) {
    form_ids(*unformed_[index], workspaces_[member]);
  });
  team_.for_each(jobs_.size(), [&](std::size_t index, std::size_t member) {
    compute(jobs_[index], workspaces_[member]);
  });
}

void StatisticStore::form_ids(Entry& entry, Workspace& space) const {
  entry.ids = combiner_.extend(entry.base->ids, entry.added, space.ids, entry.own_ids.data());
}

void StatisticStore::compute(const Job& job, Workspace& space) const {
  Entry& entry = *job.request.entry;
  CategoryTotal* totals = scratch(space.totals, entry.ids.count);
  CategorySum* sums = scratch(space.sums, std::max(table_.rows, entry.ids.count));
  recipes_.sum_target(job.request.target, permutations_[job.request.permutation], entry.ids, totals, sums);
  for (std::size_t row = table_.training_rows; row < table_.rows; ++row) {
    sums[row] = to_sum(totals[entry.ids.ids[row]]);
  }
  for (std::uint32_t variant = 0; variant < recipes_.variant_count(); ++variant) {
    recipes_.bin_target({false, static_cast<std::uint32_t>(job.request.target), variant}, sums, table_.rows,
                 job.bins + variant * table_.rows);
  }
  if (job.with_count) compute_counts(entry, space);
}

void StatisticStore::compute_counts(Entry& entry, Workspace& space) const {
  const RowIds ids = entry.ids;
  const CategoryTotal* totals = space.totals.data();
  CategorySum* sums = space.sums.data();
  std::size_t distinct = 0;
  for (std::size_t id = 0; id < ids.count; ++id) {
    sums[id] = to_sum(totals[id]);
    distinct += totals[id][1] > 0 ? 1 : 0;
  }
  entry.distinct = distinct;
  std::uint8_t* by_id = scratch(space.bins, ids.count);
  const auto spread = [&](Range rows) {
    std::transform(ids.ids + rows.begin, ids.ids + rows.end, entry.count_bins.data() + rows.begin,
                   [by_id](CategoryId id) { return by_id[id]; });
  };
  recipes_.bin_counts(sums, ids.count, 0, by_id);
  spread({0, table_.training_rows});
  if (table_.rows == table_.training_rows) return;
  recipes_.bin_for_new_rows({.is_count = true}, sums, ids.count, by_id);
  spread({table_.training_rows, table_.rows});
}

BinView StatisticStore::column(const Entry& entry, StatisticId statistic,
                               std::size_t permutation) const {
  if (statistic.is_count) return {entry.count_bins.data(), false};
  const auto& bins = entry.target_bins.at(statistic.target * permutations_.size() + permutation);
  return {bins.data() + statistic.variant * table_.rows, false};
}

}  // namespace tabbyboost
