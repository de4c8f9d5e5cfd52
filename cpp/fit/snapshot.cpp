#include "fit/snapshot.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "support/archive.h"

namespace tabbyboost {

constexpr FileKind kSnapshotFile{{"\x89TBS\r\n\x1a\n", 8}, 2, 2, "snapshot"};

static void transfer(auto& file, MaybeConst<Condition> auto& condition) {
  file(condition.feature, condition.test.low, condition.test.high,
       condition.test.inside_goes_right);
}
static void transfer(auto& file, MaybeConst<NamedSplit> auto& split) {
  file(split.condition, split.projection.features, split.projection.conditions,
       split.statistic.is_count, split.statistic.target, split.statistic.variant);
}
static void transfer(auto& file, MaybeConst<Formula> auto& formula) {
  file(formula.operation, formula.inputs);
}
static void transfer(auto& file, MaybeConst<Plan> auto& plan) {
  file(plan.weight, plan.iterations, plan.learning_rate, plan.derived_features, plan.depth,
       plan.l2_leaf_reg, plan.random_state, plan.ordered, plan.leaf_estimation_iterations,
       plan.permutation_count, plan.subsample, plan.features_per_tree, plan.border_step,
       plan.used_ram_limit, plan.combinations_per_depth, plan.has_statistics);
}
static void transfer(auto& file, MaybeConst<Blend::Record> auto& record) {
  auto& [proposer, screen] = record.grower;
  file(record.trees, proposer.partner_rating, proposer.fingerprints, proposer.rating,
       screen.ratings, screen.credits);
}
static void transfer(auto& file, MaybeConst<Snapshot> auto& snapshot) {
  file(snapshot.fingerprint, snapshot.data_hash, snapshot.plans, snapshot.records);
}

std::uint64_t hash_data(ThreadPool& pool, const TrainingSet& data) {
  const BinnedTable& table = data.table;
  const Labels labels = data.labels();
  // A distributed fit can resume with another number of workers, so the hash ignores the order of
  // its rows. It also ignores the evaluation rows, which choose no split, and of which each worker
  // may have a copy.
  const bool is_distributed = table.workers.is_distributed();
  const Buffer<std::uint64_t> features =
      hash_rows(pool, table, is_distributed ? table.training_rows : table.rows);
  std::uint64_t hash = 0;
  for (std::size_t row = 0; row < features.size(); ++row) {
    const std::uint64_t place = is_distributed ? 0 : row;
    const std::uint64_t group = labels.groups == nullptr ? 0 : labels.groups[row];
    const std::uint64_t rest = group << 32 | std::bit_cast<std::uint32_t>(labels.weight(row));
    hash += mix_bits(mix_bits(mix_bits(features[row] + place) + hash_label(labels, row)) + rest);
  }
  hash = table.workers.total(hash) + table.workers.total(table.training_rows);
  const auto absorb = [&](std::string_view bytes) { hash = mix_bits(hash + hash_text(bytes)); };
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const std::vector<double>& borders = table.columns[index].borders;
    absorb({reinterpret_cast<const char*>(borders.data()), borders.size() * sizeof(double)});
    const Dictionary& levels = table.features[index].levels;
    for (CategoryId id = 1; id <= levels.size(); ++id) absorb(levels.level(id));
  }
  return hash;
}

std::string serialize(const Snapshot& snapshot) {
  Writer file(kSnapshotFile);
  file(snapshot);
  return std::move(file).finish();
}

Snapshot resume_snapshot(std::string_view file, const Snapshot& expected) {
  Snapshot snapshot;
  Reader reader(kSnapshotFile, file);
  reader(snapshot);
  reader.finish();
  if (snapshot.fingerprint != expected.fingerprint || snapshot.data_hash != expected.data_hash) {
    throw std::invalid_argument(
        std::string("snapshot_file is from a fit with other ") +
        (snapshot.fingerprint != expected.fingerprint ? "parameters" : "data") +
        "; delete it, or name another file");
  }
  const auto is_sound = [](const Plan& plan) {
    const auto is_formula = [](const Formula& formula) {
      return derived_feature("", {formula.operation}).is_formula() && !formula.inputs.empty();
    };
    return plan.depth <= kMaxDepth && plan.permutation_count > 0 && plan.features_per_tree > 0 &&
           plan.border_step > 0 && std::ranges::all_of(plan.derived_features, is_formula);
  };
  if (snapshot.plans.empty() || snapshot.plans.size() != snapshot.records.size() ||
      !std::ranges::all_of(snapshot.plans, is_sound)) {
    kSnapshotFile.damaged("its plans make no sense");
  }
  return snapshot;
}

void check_records(const Snapshot& snapshot, const BinnedTable& table) {
  const auto is_binned = [&](const Condition& condition) {
    return condition.feature < table.columns.size() && !table.columns[condition.feature].has_ids();
  };
  const auto is_dense = [&](const Condition& condition) {
    return is_binned(condition) && !table.columns[condition.feature].is_sparse();
  };
  const auto has_ids = [&](FeatureIndex feature) {
    return feature < table.columns.size() && table.columns[feature].has_ids();
  };
  const auto fits = [&](const NamedSplit& split) {
    const auto& [features, conditions] = split.projection;
    return features.empty() ? is_binned(split.condition)
                            : std::ranges::all_of(features, has_ids) &&
                                  std::ranges::all_of(conditions, is_dense);
  };
  const auto tree_fits = [&](const auto& tree) { return std::ranges::all_of(tree, fits); };
  const auto record_fits = [&](const Blend::Record& record) {
    const auto& [proposer, screen] = record.grower;
    const std::size_t width = table.columns.size();
    return std::ranges::all_of(record.trees, tree_fits) &&
           proposer.partner_rating.size() == width && screen.ratings.size() == width &&
           screen.credits.size() == width;
  };
  if (!std::ranges::all_of(snapshot.records, record_fits))
    kSnapshotFile.damaged("it does not fit the table");
}

}  // namespace tabbyboost
