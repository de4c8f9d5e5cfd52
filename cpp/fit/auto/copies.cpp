#include "fit/auto/copies.h"

#include <algorithm>
#include <cmath>

#include "categorical/permutation.h"
#include "fit/auto/defaults.h"
#include "support/key_index.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

constexpr double kLeastCopiedShare = 0.01;  ///< Fewer copies do no harm that is worth the time.
constexpr double kMostConflicts = 0.1;      ///< As a share of those between random rows.
constexpr double kMostSampledRows = 0x1p20;

/// For each listed row, the first that has its features. A row so frequent that it is sure to come
/// again has no copies, only observations, so each of those is its own first.
std::vector<RowIndex> find_firsts(std::span<const std::uint64_t> hashes,
                                  std::span<const RowIndex> rows) {
  KeyIndex index(rows.size());
  std::vector<RowIndex> first_of_key;
  std::vector<RowIndex> counts;
  for (const RowIndex row : rows) {
    const std::size_t key = index.insert(hashes[row] >> 1);
    if (key > counts.size()) first_of_key.push_back(row);
    counts.resize(first_of_key.size());
    ++counts[key - 1];
  }
  const double frequent = 2 * std::sqrt(hashes.size());
  std::vector<RowIndex> firsts(rows.size());
  std::ranges::transform(rows, firsts.begin(), [&](RowIndex row) {
    const std::size_t key = index.find(hashes[row] >> 1);
    return counts[key - 1] > frequent ? row : first_of_key[key - 1];
  });
  return firsts;
}

/// Rows of a few categories agree by coincidence, and so do those of a lookup table. Agreeing on a
/// measurement too, and nearly always on the label, is what copies do.
bool has_copies(const BinnedTable& table, std::span<const std::uint64_t> hashes, Labels labels) {
  const auto is_measurement = [&](const BinnedColumn& column) {
    return !column.borders.empty() && !is_lookup(column.distinct_values, hashes.size());
  };
  if (std::ranges::none_of(table.columns, is_measurement)) return false;
  // A sample that is drawn by hash holds all of a row's copies or none.
  const double highest_hash = kMostSampledRows / static_cast<double>(hashes.size()) * 0x1p64;
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; row < hashes.size(); ++row) {
    if (static_cast<double>(hashes[row]) <= highest_hash) rows.push_back(row);
  }
  const std::vector<RowIndex> firsts = find_firsts(hashes, rows);
  double repeats = 0;
  double conflicts = 0;
  double random_conflicts = 0;
  Random random(0);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (firsts[place] == rows[place]) continue;
    const std::uint64_t label = hash_label(labels, rows[place]);
    repeats += 1;
    conflicts += label != hash_label(labels, firsts[place]) ? 1 : 0;
    random_conflicts += label != hash_label(labels, random.below(hashes.size())) ? 1 : 0;
  }
  return repeats > kLeastCopiedShare * static_cast<double>(rows.size()) &&
         conflicts < kMostConflicts * random_conflicts;
}

}  // namespace

std::vector<GroupId> group_copies(ThreadPool& pool, const BinnedTable& table,
                                  const LabelledTable& source, const Options& options) {
  if (!options.group_copies.value_or(true)) return {};
  const PresentRows present(source.table->rows, source.labels.weights);
  const Buffer<std::uint64_t> hashes = hash_rows(pool, table, table.training_rows);
  const GivenLabels targets{.targets = source.labels.targets,
                            .target_count = source.labels.target_count};
  if (!options.group_copies &&
      !has_copies(table, hashes, LabelStore(targets, present.selection()).view())) {
    return {};
  }
  const std::vector<RowIndex> firsts = find_firsts(hashes, identity_permutation(hashes.size()));
  std::vector<GroupId> groups(source.table->rows);
  for (std::size_t row = 0; row < firsts.size(); ++row)
    groups[present.selection()[row]] = firsts[row];
  return groups;
}

}  // namespace tabbyboost
