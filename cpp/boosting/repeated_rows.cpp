#include "boosting/repeated_rows.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/key_index.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

/// For each training row, the first row with the same bins and categories.
std::vector<RowIndex> find_twins(Team& team, const BinnedTable& table) {
  constexpr std::size_t kBlockRows = 4096;
  const std::size_t rows = table.training_rows;
  std::vector<std::uint64_t> hashes(rows);
  team.for_each(ceil_div(rows, kBlockRows), [&](std::size_t block, std::size_t) {
    const Range range = nth_block(block, kBlockRows, rows);
    for (const BinnedColumn& column : table.columns) {
      for (std::size_t row = range.begin; row < range.end; ++row) {
        hashes[row] = mix_bits(hashes[row] + column.value(row) + 1);
      }
    }
  });
  KeyIndex index(rows);
  std::vector<RowIndex> firsts;
  std::vector<RowIndex> twins(rows);
  for (RowIndex row = 0; row < rows; ++row) {
    const std::size_t position = index.insert(hashes[row]);
    if (position > firsts.size()) firsts.push_back(row);
    const RowIndex first = firsts[position - 1];
    const auto agrees = [&](const BinnedColumn& column) {
      return column.value(row) == column.value(first);
    };
    twins[row] = first != row && std::ranges::all_of(table.columns, agrees) ? first : row;
  }
  return twins;
}

/// The chance that two different rows have the same value, where values are below `count`.
template <class Value>
double agreement(std::size_t rows, std::size_t count, const Value& value) {
  std::vector<RowIndex> seen(count);
  double pairs = 0;
  for (std::size_t row = 0; row < rows; ++row) pairs += seen[value(row)]++;
  return pairs / (static_cast<double>(rows) * static_cast<double>(rows - 1) / 2);
}

/// Twins are copies if there are far more than independent columns would make, and they hardly
/// ever differ in their targets.
bool are_copies(const TrainingSet& data, std::span<const RowIndex> twins) {
  const std::size_t rows = twins.size();
  const std::span targets = data.labels().targets;
  std::size_t repeats = 0;
  std::size_t conflicts = 0;
  std::size_t chance_conflicts = 0;
  Random random(0);
  for (std::size_t row = 0; row < rows; ++row) {
    if (twins[row] == row) continue;
    ++repeats;
    conflicts += targets[row] != targets[twins[row]] ? 1 : 0;
    chance_conflicts += targets[row] != targets[random.below(rows)] ? 1 : 0;
  }
  if (100 * repeats <= rows || 10 * conflicts > chance_conflicts) return false;

  double by_chance = 1;
  for (std::size_t index = 0; index < data.table.columns.size(); ++index) {
    const BinnedColumn& column = data.table.columns[index];
    by_chance *=
        agreement(rows, std::max(column.bin_count, data.table.features[index].levels.id_count()),
                  [&](std::size_t row) { return column.value(row); });
  }
  return agreement(rows, rows, [&](std::size_t row) { return twins[row]; }) > 4 * by_chance;
}

}  // namespace

std::optional<TrainingSet> merge_copies(Team& team, const TrainingSet& data) {
  if (data.labels().groups != nullptr) return {};  // Groups say which rows belong together.
  const std::vector<RowIndex> twins = find_twins(team, data.table);
  if (!are_copies(data, twins)) return {};

  const Labels labels = data.labels();
  const auto same_label = [&](RowIndex a, RowIndex b) {
    for (std::size_t target = 0; target < labels.target_count; ++target) {
      if (labels.of_target(target).targets[a] != labels.of_target(target).targets[b]) return false;
    }
    return labels.baseline_planes == 0 || labels.baseline[0][a] == labels.baseline[0][b];
  };
  std::vector<RowIndex> kept;
  std::vector<double> weights;
  std::vector<RowIndex> place(twins.size());
  // The kept rows with the same features but another target, as a linked list of places.
  constexpr RowIndex kEnd = ~RowIndex{0};
  constexpr int kLongestSearch = 16;
  std::vector<RowIndex> next;
  for (RowIndex row = 0; row < twins.size(); ++row) {
    RowIndex match = twins[row] == row ? kEnd : place[twins[row]];
    const RowIndex head = match;
    for (int step = 0; match != kEnd && !same_label(kept[match], row); ++step) {
      match = step < kLongestSearch ? next[match] : kEnd;
    }
    if (match == kEnd) {
      match = place[twins[row]] = static_cast<RowIndex>(kept.size());
      kept.push_back(row);
      next.push_back(head);
      weights.push_back(0);
    }
    weights[match] += labels.weight(row);
  }
  const std::size_t training_rows = kept.size();
  for (std::size_t row = twins.size(); row < data.table.rows; ++row)
    kept.push_back(static_cast<RowIndex>(row));

  TrainingSet merged = data.select(team, kept, training_rows);
  merged.set_training_weights(weights);
  const std::size_t dropped = twins.size() - training_rows;
  for (const Range rows : data.evaluation_rows) {
    merged.evaluation_rows.push_back({rows.begin - dropped, rows.end - dropped});
  }
  return merged;
}

}  // namespace tabbyboost
