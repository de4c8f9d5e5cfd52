#include "categorical/ordered_replay.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "categorical/ordered_sums.h"
#include "categorical/permutation.h"
#include "data/border_search.h"
#include "data/categories.h"
#include "support/key_index.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kReplayBlock = 1024;

/// Where one of a table's statistics goes: its slot values, by fold and then by row of the table.
struct Wanted {
  const Statistic* recipe;
  std::int8_t* values;
};

/// Computes a model's statistics from their recipes, as training did.
class OrderedStatistics {
 public:
  OrderedStatistics(Team& team, const Model& model, const LabelledTable& source, RowSelection rows,
                    const ReplaySettings& settings)
      : model_(model),
        table_(*source.table),
        rows_(rows),
        labels_(source.labels, rows),
        ids_(model.features.size()) {
    const Permutation first = first_order(labels_.view(), settings.shuffle_seed);
    orders_ = fold_permutations(LabelStore(labels_.view(), first).view(),
                                settings.permutation_count, settings.seed);
    for (Permutation& order : orders_) {
      for (RowIndex& row : order) row = first[row];
    }
    team.for_each(ids_.size(), [&](std::size_t feature, std::size_t) {
      if (!model.features[feature].is_categorical) return;
      ids_[feature].resize(rows.size());
      CategoryReader(table_.columns[feature], model.features[feature])
          .read(rows, ids_[feature].data());
    });
  }

  void compute(const CategoryTable& table, std::span<const Wanted> wanted) const {
    Buffer<CategoryId> groups(rows_.size());
    std::vector<CategoryTotal> totals(group_rows(table, groups) + std::size_t{1});
    std::map<std::pair<StatisticKind, std::uint32_t>, std::vector<Wanted>> by_sums;
    for (const Wanted one : wanted)
      by_sums[{one.recipe->kind, one.recipe->target_class}].push_back(one);
    Buffer<CategoryTotal> seen(rows_.size());
    for (const auto& [sums, own] : by_sums) {
      for (std::size_t fold = 0; fold < orders_.size(); ++fold) {
        if (fold == 0 || sums.first != StatisticKind::kCount)
          sum_earlier(sums.first, sums.second, orders_[fold], groups, totals, seen);
        for (const auto [recipe, values] : own)
          bin(*recipe, seen, groups, values + fold * table_.rows);
      }
    }
  }

 private:
  /// Gives each row the total that it sees: of earlier rows, or for a count of all rows.
  void sum_earlier(StatisticKind kind, std::uint32_t target, const Permutation& order,
                   std::span<const CategoryId> groups, std::span<CategoryTotal> totals,
                   std::span<CategoryTotal> seen) const {
    Labels labels = labels_.view();
    labels = labels.of_target(std::min<std::size_t>(target, labels.target_count - 1));
    if (kind == StatisticKind::kCount) labels.weights = nullptr;
    std::ranges::fill(totals, CategoryTotal{});
    with_summand(kind, target, std::identity{}, [&](const auto& summand) {
      sum_in_order(order, groups.data(), labels, summand, totals,
                   [=](std::size_t row, CategoryTotal earlier) { seen[row] = earlier; });
    });
    if (kind != StatisticKind::kCount) return;
    for (std::size_t row = 0; row < seen.size(); ++row) seen[row] = totals[groups[row]];
  }

  void bin(const Statistic& recipe, std::span<const CategoryTotal> seen,
           std::span<const CategoryId> groups, std::int8_t* __restrict values) const {
    const BorderSearch search(recipe.borders, 1);  // With no rows and no prior, the lowest bin.
    const double weight = recipe.prior_weight;
    const double prior = recipe.prior;
    const bool is_count = recipe.kind == StatisticKind::kCount;
    std::array<double, kReplayBlock> numbers;
    std::array<std::uint16_t, kReplayBlock> bins;
    for (std::size_t first = 0; first < seen.size(); first += kReplayBlock) {
      const std::size_t count = std::min(kReplayBlock, seen.size() - first);
      std::ranges::transform(seen.subspan(first, count), numbers.data(), [=](CategoryTotal total) {
        return is_count ? total[1] : smoothed_mean(total, prior, weight);
      });
      kernels().find_bins(numbers.data(), count, search.table(), bins.data());
      for (std::size_t i = 0; i < count; ++i) {
        values[rows_[first + i]] =
            to_slot_value(groups[first + i] == 0 ? recipe.unseen_bin : bins[i] - 1U);
      }
    }
  }

  void mark_condition(const Split& split, std::size_t bit, std::span<std::uint64_t> keys) const {
    if (split.kind == SplitKind::kOneHot) {
      for (std::size_t row = 0; row < keys.size(); ++row)
        keys[row] = key_with_condition(keys[row], bit, ids_[split.source][row] == split.value);
      return;
    }
    std::array<double, kReplayBlock> numbers;
    for (std::size_t index = 0; index < ceil_div(keys.size(), kReplayBlock); ++index) {
      const Range block = nth_block(index, kReplayBlock, keys.size());
      read_numbers(table_.columns[split.source], rows_.slice(block),
                   model_.features[split.source].origin, numbers.data());
      for (std::size_t i = 0; i < block.size(); ++i) {
        std::uint64_t& key = keys[block.begin + i];
        key = key_with_condition(key, bit, split.sends_right(numbers[i]));
      }
    }
  }

  /// Numbers the rows' keys from 1. Rows with a category that the model lacks get 0.
  std::uint32_t group_rows(const CategoryTable& table, Buffer<CategoryId>& groups) const {
    Buffer<std::uint64_t> keys(rows_.size(), 0);
    for (std::size_t bit = 0; bit < table.conditions.size(); ++bit)
      mark_condition(table.conditions[bit], bit, keys);
    std::ranges::fill(groups, 1);
    for (const FeatureIndex feature : table.features) {
      const Dictionary& levels = model_.features[feature].levels;
      for (std::size_t row = 0; row < keys.size(); ++row) {
        keys[row] = key_with_category(keys[row], levels.id_count(), ids_[feature][row]);
        if (ids_[feature][row] == levels.unseen()) groups[row] = 0;
      }
    }
    KeyIndex index(table.keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (groups[row] != 0) groups[row] = index.insert(keys[row]);
    }
    return index.size();
  }

  const Model& model_;
  const Table& table_;
  RowSelection rows_;
  LabelStore labels_;
  std::vector<Permutation> orders_;
  std::vector<Buffer<CategoryId>> ids_;
};

/// Some trees, and the statistics that they use, by table.
struct Batch {
  Range trees;
  std::set<std::pair<std::uint32_t, std::uint32_t>> statistics;
};

/// Trees go in batches, which share the work on each table and bound the memory.
std::vector<Batch> make_batches(const Model& model, std::size_t bytes_of_statistic) {
  constexpr std::size_t kBatchBytes = std::size_t{256} << 20;
  std::vector<Batch> batches(1);
  const Split* split = model.splits.data();
  for (std::size_t tree = 0; tree < model.depths.size(); ++tree) {
    if (batches.back().statistics.size() * bytes_of_statistic > kBatchBytes)
      batches.push_back({{tree, tree}, {}});
    ++batches.back().trees.end;
    for (const Split* end = split + model.depths[tree]; split != end; ++split) {
      if (split->kind == SplitKind::kStatistic)
        batches.back().statistics.emplace(split->source, split->statistic);
    }
  }
  return batches;
}

}  // namespace

std::vector<double> replay_trees(Team& team, const Evaluator& evaluator,
                                 const LabelledTable& source, const ReplaySettings& settings) {
  const Model& model = evaluator.model();
  const std::size_t rows = source.table->rows;
  const std::size_t outputs = model.outputs();
  const std::size_t folds = settings.permutation_count;
  const PresentRows present(rows, source.labels.weights);
  const OrderedStatistics statistics(team, model, source, present.selection(), settings);
  std::vector<std::size_t> firsts = {0};
  for (const CategoryTable& table : model.tables)
    firsts.push_back(firsts.back() + table.statistics.size());

  std::vector<double> scores(rows * folds * outputs);
  Buffer<double> added(rows * outputs);
  Buffer<std::int8_t> space;
  for (const Batch& batch : make_batches(model, folds * rows)) {
    // Absent rows keep whatever the space holds, and their scores are never read.
    std::int8_t* values = scratch(space, batch.statistics.size() * folds * rows);
    std::vector<const std::int8_t*> given(firsts.back());
    std::vector<std::vector<Wanted>> wanted(model.tables.size());
    for (const auto& [table, statistic] : batch.statistics) {
      wanted[table].push_back({&model.tables[table].statistics[statistic], values});
      given[firsts[table] + statistic] = values;
      values += folds * rows;
    }
    team.for_each(wanted.size(), [&](std::size_t table, std::size_t) {
      if (!wanted[table].empty()) statistics.compute(model.tables[table], wanted[table]);
    });
    const double* baseline = batch.trees.begin == 0 ? source.labels.baseline.data() : nullptr;
    const Query query{.raw = true, .trees = batch.trees, .baseline = baseline, .statistics = given};
    for (std::size_t fold = 0; fold < folds; ++fold) {
      evaluator.predict(team, *source.table, query, added.data());
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t output = 0; output < outputs; ++output)
          scores[(row * folds + fold) * outputs + output] += added[row * outputs + output];
      }
      for (const std::int8_t*& own : given) own += own == nullptr ? 0 : rows;
    }
  }
  return scores;
}

}  // namespace tabbyboost
