#include "fit/auto/folds.h"

#include <algorithm>
#include <utility>

#include "categorical/permutation.h"
#include "fit/auto/effort.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kMostRowsForTwoFolds = 50000;
constexpr std::size_t kMostRowsForFourFolds = 6000;
constexpr std::size_t kMostRowsForAllFolds = 500;

bool has_groups_for(Labels rows, std::size_t count) {
  std::size_t groups = 0;
  for (std::size_t row = 0; row < rows.size() && groups < count; row = rows.group_end(row))
    ++groups;
  return !rows.workers.any(groups < count);
}

RowMask latest_rows(Labels rows) {
  std::size_t first = rows.size() - std::max<std::size_t>(rows.size() / kParts, 1);
  while (!rows.starts_group(first)) --first;
  RowMask latest(std::max(first, rows.group_end(0)), false);
  latest.resize(rows.size(), true);
  return latest;
}

/// The part of each row. Dealing rows out in order of target gives all parts the same mix.
std::vector<std::uint8_t> random_parts(Labels labels, std::uint64_t seed) {
  const std::size_t rows = labels.size();
  std::vector<std::uint8_t> parts(rows);
  if (labels.groups != nullptr) {  // They are in random order already.
    for (std::size_t row = 1; row < rows; ++row) {
      parts[row] = static_cast<std::uint8_t>((parts[row - 1] + labels.starts_group(row)) % kParts);
    }
    return parts;
  }
  Random random = Random(seed).fork(Purpose::kHoldout);
  Permutation order = random_permutation(rows, random);
  std::ranges::stable_sort(order, {}, [&](RowIndex row) { return labels.targets[row]; });
  const std::size_t first = random.below(kParts);
  for (std::size_t rank = 0; rank < rows; ++rank) {
    parts[order[rank]] = static_cast<std::uint8_t>((first + rank) % kParts);
  }
  return parts;
}

}  // namespace

Fold fold_without(std::vector<RowMask> held_out) {
  RowMask training(held_out.front().size(), true);
  for (const RowMask& rows : held_out) {
    for (std::size_t row = 0; row < rows.size(); ++row) training[row] = training[row] && !rows[row];
  }
  return {std::move(training), std::move(held_out)};
}

std::size_t count_folds(Labels rows, std::size_t outputs, const Options& options) {
  constexpr std::size_t kOutputsPerRow = 16;
  const std::size_t count = rows.workers.total(rows.size()) * ceil_div(outputs, kOutputsPerRow) *
                            spending_of(options.effort).row_weight;
  if (count <= kMostRowsForAllFolds) return kParts;
  return count > kMostRowsForTwoFolds ? 1 : count > kMostRowsForFourFolds ? 2 : 4;
}

std::vector<Fold> default_folds(Labels rows, std::size_t outputs, const Options& options) {
  if (rows.workers.any(rows.size() < kParts) || !has_groups_for(rows, 2)) return {};
  if (options.has_time) return {fold_without({latest_rows(rows)})};
  const std::vector<std::uint8_t> parts = random_parts(rows, options.random_state);
  std::vector<Fold> folds;
  for (std::size_t part = 0, count = count_folds(rows, outputs, options); part < count; ++part) {
    RowMask held_out(parts.size());
    for (std::size_t row = 0; row < parts.size(); ++row) held_out[row] = parts[row] == part;
    if (has_groups_for(rows, part + 1)) folds.push_back(fold_without({std::move(held_out)}));
  }
  return folds;
}

std::vector<Fold> place_folds(std::span<const GivenFold> folds,
                              std::span<const RowIndex> given_rows) {
  const auto place = [&](const std::vector<RowIndex>& positions) {
    RowMask as_given(given_rows.size());
    for (const RowIndex position : positions) as_given.at(position) = true;
    RowMask placed(given_rows.size());
    for (std::size_t row = 0; row < placed.size(); ++row) placed[row] = as_given[given_rows[row]];
    return placed;
  };
  std::vector<Fold> placed;
  for (const auto& [training, test] : folds) placed.push_back({place(training), {place(test)}});
  return placed;
}

}  // namespace tabbyboost
