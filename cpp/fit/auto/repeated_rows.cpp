#include "fit/auto/repeated_rows.h"

#include <algorithm>
#include <array>

#include "categorical/permutation.h"
#include "categorical/shared_totals.h"
#include "support/key_index.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

/// Some training rows, sorted into kinds that are equal. Between workers, the hash alone tells.
struct Kinds {
  std::vector<RowIndex> of_listed_row;
  std::vector<RowIndex> firsts;
  KeyedTotals tally;  ///< With the weight of each kind.

  double count_like(std::size_t place) const { return tally.counts[of_listed_row[place]]; }
};

/// `hashes` are of the features of all the training rows.
Kinds sort_out(ThreadPool& pool, const TrainingSet& data, std::span<const std::uint64_t> hashes,
               std::span<const RowIndex> rows, bool by_labels_too) {
  const Labels labels = data.labels();
  const auto are_equal = [&](RowIndex a, RowIndex b) {
    const auto agrees = [&](const BinnedColumn& column) {
      return column.value(a) == column.value(b);
    };
    return std::ranges::all_of(data.table.columns, agrees);
  };
  Kinds kinds;
  KeyIndex index(rows.size());
  for (const RowIndex row : rows) {
    std::uint64_t key = (hashes[row] + (by_labels_too ? hash_label(labels, row) : 0)) >> 1;
    std::size_t kind = index.insert(key) - 1;
    while (kind < kinds.firsts.size() && !are_equal(kinds.firsts[kind], row))
      kind = index.insert(++key) - 1;
    if (kind == kinds.firsts.size()) {
      kinds.firsts.push_back(row);
      kinds.tally.keys.push_back(key);
      kinds.tally.totals.push_back(CategoryTotal{});
      kinds.tally.counts.push_back(0);
    }
    kinds.of_listed_row.push_back(static_cast<RowIndex>(kind));
    kinds.tally.totals[kind][1] += labels.weight(row);
    ++kinds.tally.counts[kind];
  }
  share_totals(pool, data.table.workers, {&kinds.tally, 1});
  return kinds;
}

/// The chance that two rows agree on all columns, if the columns were independent.
double chance_agreement(const BinnedTable& table) {
  const auto rows = static_cast<double>(table.training_rows);
  double chance = 1;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const BinnedColumn& column = table.columns[index];
    std::vector<RowIndex> seen(std::max(column.bin_count, table.features[index].levels.id_count()));
    double pairs = 0;
    for (std::size_t row = 0; row < table.training_rows; ++row) pairs += seen[column.value(row)]++;
    chance *= pairs / (rows * (rows - 1) / 2);
  }
  return table.workers.total(chance) / static_cast<double>(table.workers.size());
}

/// How often the distinct rows occur.
struct Repeats {
  double distinct;
  double mean;
  double variance;
};

/// Whether the rows look like draws from a catalogue, such as of cities with their regions. New
/// rows are then its entries again, and merging would leave each with no history to learn from.
bool is_catalogue(const BinnedTable& table, Repeats repeats) {
  constexpr std::size_t kBinsOfMeasurement = 32;
  constexpr double kManyDraws = 3;  // From which 95% of new draws are known entries.
  if (repeats.mean * repeats.mean >= repeats.distinct) return true;
  bool has_measurement = false;
  bool has_key = false;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Feature& feature = table.features[index];
    has_measurement |=
        !feature.is_categorical && table.columns[index].bin_count > kBinsOfMeasurement;
    has_key |= feature.levels.size() >= 0.9 * repeats.distinct;
  }
  // Random draws give counts with a variance of at least their mean less one.
  const bool is_drawn = repeats.variance >= 0.8 * (repeats.mean - 1);
  return has_measurement ? is_drawn && repeats.mean >= kManyDraws : is_drawn || has_key;
}

/// Twins are rows with equal features. They count as copies if there are far more of them than
/// independent columns would make, if they hardly ever differ in their labels, and if they do not
/// look like draws from a catalogue.
bool has_copies(ThreadPool& pool, const TrainingSet& data, std::span<const std::uint64_t> hashes) {
  // A sample that is drawn by hash holds all of a row's twins or none.
  constexpr double kRowsToJudgeBy = 0x1p20;
  const auto all_rows = static_cast<double>(data.table.workers.total(hashes.size()));
  const double share = std::min(kRowsToJudgeBy / all_rows, 1.0);
  std::vector<RowIndex> rows;
  for (RowIndex row = 0; row < hashes.size(); ++row) {
    if (static_cast<double>(hashes[row]) <= share * 0x1p64) rows.push_back(row);
  }
  const Kinds twins = sort_out(pool, data, hashes, rows, false);
  const std::size_t judged = data.table.workers.total(rows.size());
  if (100 * twins.tally.distinct >= 99 * judged) return false;
  const Kinds copies = sort_out(pool, data, hashes, rows, true);

  std::array<double, 3> sums = {};
  auto& [conflicts, chance_conflicts, pairs] = sums;
  const Labels labels = data.labels();
  Random random(0);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const double count = twins.count_like(place);
    conflicts += 1 - copies.count_like(place) / count;
    if (hash_label(labels, rows[place]) != hash_label(labels, random.below(hashes.size())))
      chance_conflicts += 1 - 1 / count;
    pairs += (count - 1) / share;
  }
  data.table.workers.add_up(sums);
  const double distinct = static_cast<double>(twins.tally.distinct) / share;
  const double mean = static_cast<double>(judged) / share / distinct;
  const Repeats repeats{distinct, mean, pairs / distinct + mean - mean * mean};
  return 10 * conflicts <= chance_conflicts && !is_catalogue(data.table, repeats) &&
         pairs / (all_rows * (all_rows - 1)) > 4 * chance_agreement(data.table);
}

}  // namespace

std::optional<TrainingSet> merge_copies(ThreadPool& pool, const TrainingSet& data) {
  if (data.labels().groups != nullptr) return {};  // Groups say which rows belong together.
  const Buffer<std::uint64_t> hashes = hash_rows(pool, data.table, data.table.training_rows);
  if (!has_copies(pool, data, hashes)) return {};

  const Permutation every_row = identity_permutation(hashes.size());
  const Kinds twins = sort_out(pool, data, hashes, every_row, false);
  const Kinds copies = sort_out(pool, data, hashes, every_row, true);
  // Where twins differ in their labels, a random one stands for all. If each label had a row, its
  // only history would be the other label, and statistics would be learned backwards.
  const auto do_all_agree = [&](RowIndex row) {
    return copies.count_like(row) == twins.count_like(row);
  };
  std::vector<RowIndex> chosen = twins.firsts;
  std::vector<RowIndex> met(chosen.size());
  Random random(0);
  for (const RowIndex row : every_row) {
    const RowIndex kind = twins.of_listed_row[row];
    if (!do_all_agree(row) && random.below(++met[kind]) == 0) chosen[kind] = row;
  }
  std::vector<RowIndex> kept;
  std::vector<double> weights;
  for (std::size_t kind = 0; kind < chosen.size(); ++kind) {
    if (twins.tally.is_kept[kind] == 0) continue;
    const RowIndex row = kept.emplace_back(chosen[kind]);
    weights.push_back(do_all_agree(row) ? twins.tally.totals[kind][1]
                                        : twins.count_like(row) * data.labels().weight(row));
  }
  if (data.table.workers.any(kept.empty())) return {};
  const std::size_t training_rows = kept.size();
  for (std::size_t row = hashes.size(); row < data.table.rows; ++row)
    kept.push_back(static_cast<RowIndex>(row));

  TrainingSet merged = data.select(pool, kept, training_rows);
  merged.set_training_weights(weights);
  const std::size_t dropped = hashes.size() - training_rows;
  for (const Range rows : data.evaluation_rows) {
    merged.evaluation_rows.push_back({rows.begin - dropped, rows.end - dropped});
  }
  return merged;
}

}  // namespace tabbyboost
