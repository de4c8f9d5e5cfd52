#include "boosting/snapshot.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "support/archive.h"

namespace tabbyboost {

constexpr FileKind kSnapshotFile{{"\x89TBS\r\n\x1a\n", 8}, 1, "snapshot"};

static void transfer(auto& file, MaybeConst<Condition> auto& condition) {
  file(condition.feature, condition.test.low, condition.test.high,
       condition.test.inside_goes_right);
}
static void transfer(auto& file, MaybeConst<NamedSplit> auto& split) {
  file(split.condition, split.projection.features, split.projection.conditions,
       split.statistic.is_count, split.statistic.target, split.statistic.variant);
}
static void transfer(auto& file, MaybeConst<Snapshot> auto& snapshot) {
  file(snapshot.parameters, snapshot.data_hash, snapshot.plan.iterations,
       snapshot.plan.learning_rate, snapshot.trees, snapshot.scout.partner_promise,
       snapshot.scout.fingerprints, snapshot.scout.promise);
}

std::uint64_t hash_data(Team& team, const TrainingSet& data) {
  const BinnedTable& table = data.table;
  std::vector<std::uint64_t> hashes(table.columns.size());
  const auto absorb = [](std::uint64_t& hash, const auto* values, std::size_t count) {
    const std::string_view bytes(reinterpret_cast<const char*>(values), count * sizeof *values);
    hash = mix_bits(hash + hash_text(bytes));
  };
  team.for_each(hashes.size(), [&](std::size_t index, std::size_t) {
    const BinnedColumn& column = table.columns[index];
    absorb(hashes[index], column.bins.data(), column.bins.size());
    absorb(hashes[index], column.ids.data(), column.ids.size());
    absorb(hashes[index], column.borders.data(), column.borders.size());
    const Dictionary& levels = table.features[index].levels;
    for (CategoryId id = 1; id <= levels.size(); ++id) {
      absorb(hashes[index], levels.level(id).data(), levels.level(id).size());
    }
  });
  std::uint64_t hash = table.training_rows;
  absorb(hash, hashes.data(), hashes.size());
  const Labels labels = data.labels();
  absorb(hash, labels.targets.data(), labels.size() * labels.target_count);
  absorb(hash, labels.groups, labels.groups == nullptr ? 0 : labels.size());
  absorb(hash, labels.weights, labels.weights == nullptr ? 0 : labels.size());
  absorb(hash, labels.baseline.data, labels.baseline_planes * labels.size());
  return hash;
}

std::string serialize(const Snapshot& snapshot) {
  Writer file(kSnapshotFile);
  file(snapshot);
  return std::move(file).finish();
}

Snapshot resume_snapshot(std::string_view file, const Snapshot& expected,
                         const BinnedTable& table) {
  Snapshot snapshot;
  snapshot.plan = expected.plan;
  Reader reader(kSnapshotFile, file);
  reader(snapshot);
  reader.finish();
  if (snapshot.parameters != expected.parameters || snapshot.data_hash != expected.data_hash) {
    throw std::invalid_argument(
        std::string("snapshot_file is from a fit with other ") +
        (snapshot.parameters != expected.parameters ? "parameters" : "data") +
        "; delete it, or name another file");
  }
  const auto is_binned = [&](const Condition& condition) {
    return condition.feature < table.columns.size() &&
           table.columns[condition.feature].bin_count > 0;
  };
  const auto has_ids = [&](FeatureIndex feature) {
    return feature < table.columns.size() && table.columns[feature].bin_count == 0;
  };
  const auto fits = [&](const NamedSplit& split) {
    const auto& [features, conditions] = split.projection;
    return features.empty() ? is_binned(split.condition)
                            : std::ranges::all_of(features, has_ids) &&
                                  std::ranges::all_of(conditions, is_binned);
  };
  const auto tree_fits = [&](const auto& tree) { return std::ranges::all_of(tree, fits); };
  if (!std::ranges::all_of(snapshot.trees, tree_fits) ||
      snapshot.scout.partner_promise.size() != table.columns.size()) {
    kSnapshotFile.damaged("it does not fit the table");
  }
  return snapshot;
}

}  // namespace tabbyboost
