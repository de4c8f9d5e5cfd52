#include "fit/auto/unlike_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "categorical/permutation.h"
#include "fit/auto/clusters.h"
#include "fit/auto/defaults.h"
#include "support/key_index.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kSlices = 2 * kParts;
constexpr std::uint8_t kNeverHeldOut = kSlices;
constexpr std::size_t kLeastHeldOutRows = 5;  ///< On each worker.
constexpr std::size_t kLeastBlocks = 20;
constexpr std::size_t kBlockRowsIfSorted = 32;
constexpr std::size_t kMostClusters = 256;
/// A value is taken to be absent from training once this share of its rows is held out.
constexpr double kWholeShare = 0.9;

bool is_lookup_table(ThreadPool& pool, const BinnedTable& table, std::size_t all_rows) {
  for (const BinnedColumn& column : table.columns) {
    if (!is_lookup(column.distinct_values, all_rows)) return false;
  }
  KeyIndex distinct;
  for (const std::uint64_t hash : hash_rows(pool, table, table.training_rows)) {
    if (!is_lookup(distinct.insert(hash >> 1), all_rows)) break;
  }
  return is_lookup(table.workers.greatest(distinct.size()), all_rows);
}

/// For each unit of rows, how many there are and how many of their targets are above the mean.
class TargetCounts {
 public:
  TargetCounts(Labels labels, double mean, std::size_t units, const auto& unit_of)
      : counts_(2 * units) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      counts_[2 * unit_of(row)] += 1;
      counts_[2 * unit_of(row) + 1] += labels.targets[row] > mean ? 1 : 0;
    }
    labels.workers.add_up(counts_);
    for (std::size_t unit = 0; unit < units; ++unit) {
      all_rows_ += rows(unit);
      all_above_ += counts_[2 * unit + 1];
    }
  }

  double rows(std::size_t unit) const { return counts_[2 * unit]; }
  double share(std::size_t unit) const { return counts_[2 * unit + 1] / std::max(rows(unit), 1.0); }
  double all_rows() const { return all_rows_; }
  double overall_share() const { return all_above_ / all_rows_; }
  double variance() const { return overall_share() * (1 - overall_share()); }

 private:
  std::vector<double> counts_;
  double all_rows_ = 0;
  double all_above_ = 0;
};

/// Whether a few long blocks of rows explain most of the target's variance.
bool is_sorted_by_target(Labels labels, double mean, std::span<const RowIndex> given_rows) {
  constexpr double kSortedShare = 0.6;
  const TargetCounts counts(labels, mean, kLeastBlocks, [&](std::size_t row) {
    return given_rows[row] * kLeastBlocks / given_rows.size();
  });
  double explained = 0;
  for (std::size_t block = 0; block < kLeastBlocks; ++block)
    explained += counts.rows(block) * std::pow(counts.share(block) - counts.overall_share(), 2);
  return explained > kSortedShare * counts.all_rows() * counts.variance();
}

/// How far the targets of neighbouring bins differ, where 1 is chance. A smooth effect adds little
/// to it, but an entity's own effect does, if the column has one value for all of its rows.
double roughness(const BinnedColumn& column, Labels labels, double mean) {
  constexpr double kGreatestTerm = 9;  // A few steps in a smooth effect should not count for much.
  const TargetCounts counts(labels, mean, column.bin_count,
                            [&](std::size_t row) -> std::size_t { return column.value(row); });
  const double variance = counts.variance();
  double sum = 0;
  for (std::size_t bin = 1; bin + 1 < column.bin_count && variance > 0; ++bin) {
    if (counts.rows(bin - 1) == 0 || counts.rows(bin) == 0) continue;
    const double difference = counts.share(bin) - counts.share(bin - 1);
    const double by_chance = variance / counts.rows(bin - 1) + variance / counts.rows(bin);
    sum += std::min(difference * difference / by_chance, kGreatestTerm);
  }
  return sum / static_cast<double>(column.bin_count);
}

/// The numeric column that seems most to name entities, as an exact age names a patient.
const BinnedColumn* find_naming_column(const BinnedTable& table, Labels labels, double mean,
                                       std::size_t all_rows) {
  constexpr std::size_t kLeastBins = 32;
  double greatest = 1.5;  // Chance alone seldom gives this much.
  const BinnedColumn* roughest = nullptr;
  for (const BinnedColumn& column : table.columns) {
    if (column.is_sparse() || column.borders.size() < kLeastBins ||
        is_lookup(column.distinct_values, all_rows))
      continue;
    if (const double own = roughness(column, labels, mean); own > greatest) {
      greatest = own;
      roughest = &column;
    }
  }
  return roughest;
}

}  // namespace

UnlikeRows::UnlikeRows(ThreadPool& pool, const TrainingSet& data,
                       std::span<const RowIndex> given_rows, std::size_t classes,
                       std::uint64_t seed)
    : table_(data.table),
      labels_(data.training_labels()),
      all_rows_(table_.workers.total(labels_.size())),
      classes_(classes) {
  if (is_lookup_table(pool, table_, all_rows_)) return;
  const Random random = Random(seed).fork(Purpose::kHoldout);

  // A block must be long enough to hold a row's relatives, but not a whole season, as that would
  // test for drift. In a table that is sorted by class, a long block takes one class away from its
  // rows' region and leaves the other, which no new rows would do.
  const double mean = target_moments(labels_.of_target(0)).mean;
  const std::size_t block_rows = classes > 0 && is_sorted_by_target(labels_, mean, given_rows)
                                     ? kBlockRowsIfSorted
                                     : static_cast<std::size_t>(2 * std::sqrt(all_rows_));
  const std::size_t blocks = std::max(all_rows_ / block_rows, kLeastBlocks);
  // A worker has a random share of the rows in their given order, so its blocks match the others'.
  std::vector<std::uint32_t> units(labels_.size());
  for (std::size_t row = 0; row < units.size(); ++row)
    units[row] = static_cast<std::uint32_t>(given_rows[row] * blocks / units.size());
  add_way("blocks of consecutive rows", units, blocks, random.fork(0));

  const std::size_t clusters =
      std::min(static_cast<std::size_t>(2 * std::sqrt(all_rows_)), kMostClusters);
  units = find_clusters(pool, table_, clusters, random.fork(1));
  add_way("clusters of similar rows", units, clusters, random.fork(2));

  if (const BinnedColumn* column = find_naming_column(table_, labels_, mean, all_rows_)) {
    for (std::size_t row = 0; row < units.size(); ++row) units[row] = column->value(row);
    add_way("rows that share a value", units, column->bin_count, random.fork(3));
  }
}

/// Deals whole units out to slices of equal size. One that would fill a slice alone, such as a very
/// frequent row, is sure to come again, and is never held out.
void UnlikeRows::add_way(std::string_view name, std::span<const std::uint32_t> units,
                         std::size_t count, Random random) {
  std::vector<std::size_t> sizes(count);
  for (const std::uint32_t unit : units) ++sizes[unit];
  table_.workers.add_up(sizes);
  std::array<std::size_t, kSlices> filled = {};
  std::vector<std::uint8_t> slice_of(count, kNeverHeldOut);
  for (const RowIndex unit : random_permutation(count, random)) {
    if (sizes[unit] > all_rows_ / kSlices) continue;
    slice_of[unit] = static_cast<std::uint8_t>(std::ranges::min_element(filled) - filled.begin());
    filled[slice_of[unit]] += sizes[unit];
  }
  Way& way = ways_.emplace_back(Way{name, std::vector<std::uint8_t>(units.size())});
  std::ranges::transform(units, way.slices.begin(),
                         [&](std::size_t unit) { return slice_of[unit]; });
}

RowMask UnlikeRows::part(std::size_t way, std::size_t index, std::size_t count) const {
  const std::vector<std::uint8_t>& slices = ways_[way].slices;
  RowMask held_out(slices.size());
  for (std::size_t row = 0; row < slices.size(); ++row)
    held_out[row] = slices[row] != kNeverHeldOut && slices[row] % count == index;
  keep_known_values(held_out);
  const auto size = static_cast<std::size_t>(std::count(held_out.begin(), held_out.end(), true));
  return table_.workers.any(size < kLeastHeldOutRows) ? RowMask() : held_out;
}

/// New rows will have the classes and the lookup values of these. So where one of those would be
/// absent from training, as in a table that is sorted by shop, its rows go back there.
void UnlikeRows::keep_known_values(RowMask& held_out) const {
  const auto keep = [&](std::size_t count, const auto& value_of) {
    std::vector<double> excess(count);
    for (std::size_t row = 0; row < held_out.size(); ++row)
      excess[value_of(row)] += (held_out[row] ? 1 : 0) - kWholeShare;
    table_.workers.add_up(excess);
    for (std::size_t row = 0; row < held_out.size(); ++row)
      held_out[row] = held_out[row] && excess[value_of(row)] < 0;
  };
  if (classes_ > 0) keep(classes_, [&](std::size_t row) { return labels_.class_of(row); });
  for (std::size_t index = 0; index < count_without_formulas(table_.features); ++index) {
    const BinnedColumn& column = table_.columns[index];
    if (column.is_sparse() || !is_lookup(column.distinct_values, all_rows_)) continue;
    keep(std::max(column.bin_count, table_.features[index].levels.id_count()),
         [&](std::size_t row) { return column.value(row); });
  }
}

}  // namespace tabbyboost
