#include "categorical/ordered_replay.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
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

/// One statistic of a category table, and where its slot values go: by permutation, then by row.
struct Wanted {
  const Statistic* recipe;
  std::int8_t* values;
};

/// Computes a model's statistics from their recipes, as training did.
class OrderedStatistics {
 public:
  OrderedStatistics(ThreadPool& pool, const Model& model, const LabelledTable& source,
                    RowSelection rows, const ReplaySettings& settings)
      : model_(model),
        table_(*source.table),
        rows_(rows),
        labels_(source.labels, rows),
        wild_(labels_.view().target_count == 1 ? WildTargets::find(labels_.view()) : std::nullopt),
        ids_(model.features.size()) {
    const Permutation first = first_order(labels_.view(), settings.shuffle_seed);
    orders_ = training_permutations(LabelStore(labels_.view(), first).view(),
                                    settings.permutation_count, settings.seed);
    for (Permutation& order : orders_) {
      for (RowIndex& row : order) row = first[row];
    }
    pool.for_each(ids_.size(), [&](std::size_t feature, std::size_t) {
      if (!model.features[feature].is_categorical || !model.features[feature].is_read()) return;
      ids_[feature].resize(rows.size());
      CategoryReader(table_.columns[feature], model.features[feature])
          .read(rows, ids_[feature].data());
    });
  }

  void compute(const CategoryTable& category_table, std::span<const Wanted> wanted) const {
    Buffer<CategoryId> key_ids(rows_.size());
    std::vector<CategoryTotal> totals(number_keys(category_table, key_ids) + std::size_t{1});
    std::map<std::pair<StatisticKind, std::uint32_t>, std::vector<Wanted>> by_sums;
    for (const Wanted one : wanted)
      by_sums[{one.recipe->kind, one.recipe->target_class}].push_back(one);
    Buffer<CategoryTotal> seen(rows_.size());
    for (const auto& [sums, own] : by_sums) {
      for (std::size_t permutation = 0; permutation < orders_.size(); ++permutation) {
        if (permutation == 0 || sums.first != StatisticKind::kCount)
          sum_earlier(sums.first, sums.second, orders_[permutation], key_ids, totals, seen);
        for (const auto [recipe, values] : own)
          bin(*recipe, seen, key_ids, values + permutation * table_.rows);
      }
    }
  }

 private:
  /// Gives each row the total of its category. That covers the rows before it in `order`, except
  /// for a count, which covers all rows.
  void sum_earlier(StatisticKind kind, std::uint32_t target, const Permutation& order,
                   std::span<const CategoryId> key_ids, std::span<CategoryTotal> totals,
                   std::span<CategoryTotal> seen) const {
    Labels labels = labels_.view();
    labels = labels.of_target(std::min<std::size_t>(target, labels.target_count - 1));
    if (kind == StatisticKind::kCount) labels.weights = nullptr;
    std::ranges::fill(totals, CategoryTotal{});
    const bool tames = wild_ && kind == StatisticKind::kTargetMean && target == kTamedTarget;
    const auto rescale = [&](double value) { return tames ? wild_->tame(value) : value; };
    with_summand(kind, target, rescale, [&](const auto& summand) {
      sum_in_order(order, key_ids.data(), labels, summand, totals,
                   [=](std::size_t row, CategoryTotal earlier) { seen[row] = earlier; });
    });
    if (kind != StatisticKind::kCount) return;
    for (std::size_t row = 0; row < seen.size(); ++row) seen[row] = totals[key_ids[row]];
  }

  void bin(const Statistic& recipe, std::span<const CategoryTotal> seen,
           std::span<const CategoryId> key_ids, std::int8_t* __restrict values) const {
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
      kernels().find_bins(numbers.data(), count, search.lookup(), bins.data());
      for (std::size_t i = 0; i < count; ++i) {
        values[rows_[first + i]] =
            to_slot_value(key_ids[first + i] == 0 ? recipe.unseen_bin : bins[i] - 1U);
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
  std::uint32_t number_keys(const CategoryTable& category_table,
                            Buffer<CategoryId>& key_ids) const {
    Buffer<std::uint64_t> keys(rows_.size(), 0);
    for (std::size_t bit = 0; bit < category_table.conditions.size(); ++bit)
      mark_condition(category_table.conditions[bit], bit, keys);
    std::ranges::fill(key_ids, 1);
    for (const FeatureIndex feature : category_table.features) {
      const Dictionary& levels = model_.features[feature].levels;
      for (std::size_t row = 0; row < keys.size(); ++row) {
        keys[row] = key_with_category(keys[row], levels.id_count(), ids_[feature][row]);
        if (ids_[feature][row] == levels.unseen()) key_ids[row] = 0;
      }
    }
    KeyIndex index(category_table.keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (key_ids[row] != 0) key_ids[row] = index.insert(keys[row]);
    }
    return index.size();
  }

  const Model& model_;
  const Table& table_;
  RowSelection rows_;
  LabelStore labels_;
  std::optional<WildTargets> wild_;
  std::vector<Permutation> orders_;
  std::vector<Buffer<CategoryId>> ids_;
};

/// Some trees, and the statistics that they use, as pairs of a category table and a statistic.
struct Batch {
  Range trees;
  std::set<std::pair<std::uint32_t, std::uint32_t>> statistics;
};

/// Trees are replayed in batches. The trees of a batch share the work on each category table, and
/// the size of a batch bounds the memory.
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

std::vector<double> replay_trees(ThreadPool& pool, const Evaluator& evaluator,
                                 const LabelledTable& source, const ReplaySettings& settings) {
  const Model& model = evaluator.model();
  const std::size_t rows = source.table->rows;
  const std::size_t outputs = model.outputs();
  const std::size_t permutations = settings.permutation_count;
  const PresentRows present(rows, source.labels.weights);
  const OrderedStatistics statistics(pool, model, source, present.selection(), settings);
  std::vector<std::size_t> firsts = {0};
  for (const CategoryTable& category_table : model.category_tables)
    firsts.push_back(firsts.back() + category_table.statistics.size());

  std::vector<double> scores(rows * permutations * outputs);
  Buffer<double> added(rows * outputs);
  Buffer<std::int8_t> space;
  for (const Batch& batch : make_batches(model, permutations * rows)) {
    // Absent rows keep whatever the space holds, and their scores are never read.
    std::int8_t* values = scratch(space, batch.statistics.size() * permutations * rows);
    std::vector<const std::int8_t*> given(firsts.back());
    std::vector<std::vector<Wanted>> wanted(model.category_tables.size());
    for (const auto& [category_table, statistic] : batch.statistics) {
      wanted[category_table].push_back(
          {&model.category_tables[category_table].statistics[statistic], values});
      given[firsts[category_table] + statistic] = values;
      values += permutations * rows;
    }
    pool.for_each(wanted.size(), [&](std::size_t category_table, std::size_t) {
      if (!wanted[category_table].empty())
        statistics.compute(model.category_tables[category_table], wanted[category_table]);
    });
    const double* baseline = batch.trees.begin == 0 ? source.labels.baseline.data() : nullptr;
    const Query query{.raw = true, .trees = batch.trees, .baseline = baseline, .statistics = given};
    for (std::size_t permutation = 0; permutation < permutations; ++permutation) {
      evaluator.predict(pool, *source.table, query, added.data());
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t output = 0; output < outputs; ++output)
          scores[(row * permutations + permutation) * outputs + output] +=
              added[row * outputs + output];
      }
      for (const std::int8_t*& own : given) own += own == nullptr ? 0 : rows;
    }
  }
  return scores;
}

}  // namespace tabbyboost
