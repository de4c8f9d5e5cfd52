#include "boosting/ordered_replay.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "categorical/ordered_sums.h"
#include "categorical/permutation.h"
#include "data/categories.h"
#include "support/key_index.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kReplayBlock = 1024;

/// For each row, a byte whose bit f is set if the split sends it right in fold f.
struct Outcomes {
  const Split* split;
  std::uint8_t* right;
};

std::uint8_t in_all_folds(bool outcome) { return outcome ? 0xff : 0; }

/// Sends rows through a model's splits, computing each statistic from its recipe.
class OrderedReplay {
 public:
  OrderedReplay(Team& team, const Model& model, const LabelledTable& source, RowSelection rows,
                std::size_t folds, const Options& options)
      : model_(model),
        table_(*source.table),
        rows_(rows),
        labels_(source.labels, rows),
        ids_(model.features.size()) {
    const Permutation first = first_order(labels_.view(), options.shuffle_seed());
    orders_ = fold_permutations(LabelStore(labels_.view(), first).view(), folds, options.seed);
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

  /// The splits are all of one kind and source.
  void find(std::span<const Outcomes> wanted) const {
    const Split& first = *wanted.front().split;
    if (first.kind == SplitKind::kStatistic) return compare_statistics(wanted);
    if (first.kind == SplitKind::kOneHot) {
      for (const auto [split, right] : wanted) {
        std::ranges::transform(ids_[first.source], right, [own = split->value](CategoryId id) {
          return in_all_folds(id == own);
        });
      }
      return;
    }
    std::array<double, kReplayBlock> numbers;
    for (std::size_t index = 0; index < ceil_div(rows_.size(), kReplayBlock); ++index) {
      const Range block = nth_block(index, kReplayBlock, rows_.size());
      read_numbers(table_.columns[first.source], rows_.slice(block),
                   model_.features[first.source].origin, numbers.data());
      for (const auto [split, right] : wanted) {
        std::transform(numbers.data(), numbers.data() + block.size(), right + block.begin,
                       [own = *split](double x) { return in_all_folds(own.sends_right(x)); });
      }
    }
  }

 private:
  void compare_statistics(std::span<const Outcomes> wanted) const {
    const CategoryTable& table = model_.tables[wanted.front().split->source];
    Buffer<CategoryId> groups(rows_.size());
    std::vector<CategoryTotal> totals(group_rows(table, groups) + std::size_t{1});
    std::map<std::pair<StatisticKind, std::uint32_t>, std::vector<Outcomes>> by_sums;
    for (const Outcomes outcomes : wanted) {
      const Statistic& recipe = table.statistics[outcomes.split->statistic];
      by_sums[{recipe.kind, recipe.target_class}].push_back(outcomes);
      std::fill_n(outcomes.right, rows_.size(), 0);
    }
    Buffer<CategoryTotal> seen(rows_.size());
    for (const auto& [sums, own] : by_sums) {
      const bool is_count = sums.first == StatisticKind::kCount;
      for (std::size_t fold = 0; fold < (is_count ? 1 : orders_.size()); ++fold) {
        sum_earlier(sums.first, sums.second, orders_[fold], groups, totals, seen);
        const auto mark = static_cast<std::uint8_t>(is_count ? 0xff : 1U << fold);
        for (const auto [split, right] : own)
          mark_above(table.statistics[split->statistic], split->value, seen, mark, right);
      }
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (groups[row] != 0) continue;
      for (const auto [split, right] : wanted)
        right[row] = in_all_folds(table.statistics[split->statistic].unseen_bin > split->value);
    }
  }

  /// Gives each row the total that it sees: of earlier rows, or for a count of all rows.
  void sum_earlier(StatisticKind kind, std::uint32_t target, const Permutation& order,
                   std::span<const CategoryId> groups, std::span<CategoryTotal> totals,
                   std::span<CategoryTotal> seen) const {
    const auto summed = [=](double label) -> double {
      return kind == StatisticKind::kClassFrequency ? label == target : label;
    };
    Labels labels = labels_.view();
    labels = labels.of_target(std::min<std::size_t>(target, labels.target_count - 1));
    if (kind == StatisticKind::kCount) labels.weights = nullptr;
    std::ranges::fill(totals, CategoryTotal{});
    sum_in_order(order, groups.data(), labels, summed, totals,
                 [=](std::size_t row, CategoryTotal earlier) { seen[row] = earlier; });
    if (kind != StatisticKind::kCount) return;
    for (std::size_t row = 0; row < seen.size(); ++row) seen[row] = totals[groups[row]];
  }

  static void mark_above(const Statistic& recipe, std::size_t cut,
                         std::span<const CategoryTotal> seen, std::uint8_t mark,
                         std::uint8_t* __restrict right) {
    const double border = recipe.borders[cut];
    const double weight = recipe.prior_weight;
    const double prior = weight * recipe.prior;
    const bool is_count = recipe.kind == StatisticKind::kCount;
    for (std::size_t row = 0; row < seen.size(); ++row) {
      const bool is_above = is_count ? seen[row][1] > border
                                     : seen[row][0] + prior > border * (seen[row][1] + weight);
      right[row] |= static_cast<std::uint8_t>(mark * static_cast<unsigned>(is_above));
    }
  }

  /// Numbers the rows' keys from 1. Rows with a category that the model lacks get 0.
  std::uint32_t group_rows(const CategoryTable& table, Buffer<CategoryId>& groups) const {
    Buffer<std::uint64_t> keys(rows_.size(), 0);
    for (std::size_t bit = 0; bit < table.conditions.size(); ++bit) {
      Buffer<std::uint8_t> right(rows_.size());
      find({{{&table.conditions[bit], right.data()}}});
      for (std::size_t row = 0; row < keys.size(); ++row)
        keys[row] |= std::uint64_t{right[row] & 1U} << bit;
    }
    std::ranges::fill(groups, 1);
    for (const FeatureIndex feature : table.features) {
      const Dictionary& levels = model_.features[feature].levels;
      for (std::size_t row = 0; row < keys.size(); ++row) {
        keys[row] = keys[row] * levels.id_count() + ids_[feature][row];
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

/// Adds one tree's leaf values for a block of rows. `right` is its first split's outcomes.
void add_tree(const Model& model, TreePlace place, std::size_t depth, const std::uint8_t* right,
              std::size_t stride, RowSelection rows, std::size_t folds, double* scores) {
  const std::size_t outputs = model.outputs();
  const float* values = &model.leaf_values[place.leaf * outputs];
  std::array<LeafIndex, kReplayBlock> leaves;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    leaves.fill(0);
    const auto mask = static_cast<std::uint8_t>(1U << fold);
    for (std::size_t level = 0; level < depth; ++level) {
      const auto bit = static_cast<LeafIndex>(1U << level);
      const std::uint8_t* own = right + level * stride;
      for (std::size_t i = 0; i < rows.size(); ++i) leaves[i] |= (own[i] & mask) != 0 ? bit : 0;
    }
    for (std::size_t output = 0; output < outputs; ++output) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        scores[(rows[i] * folds + fold) * outputs + output] +=
            model.scale * values[(output << depth) + leaves[i]];
      }
    }
  }
}

}  // namespace

void replay_trees(Team& team, const Model& model, const LabelledTable& source, std::size_t folds,
                  const Options& options, double* scores) {
  const PresentRows present(source.table->rows, source.labels.weights);
  const RowSelection rows = present.selection();
  const OrderedReplay replay(team, model, source, rows, folds, options);
  const std::vector<TreePlace> places = tree_places(model);
  // Trees go in batches, so that splits on one feature or table share the work on it.
  constexpr std::size_t kBatchBytes = std::size_t{256} << 20;
  const std::size_t most_splits = std::max(kBatchBytes / rows.size(), kMaxDepth);
  Buffer<std::uint8_t> right(std::min(most_splits, model.splits.size()) * rows.size());
  for (Range trees; trees.end < model.depths.size();) {
    trees.begin = trees.end;
    const std::size_t first = places[trees.begin].split;
    while (trees.end < model.depths.size() && places[trees.end + 1].split - first <= most_splits)
      ++trees.end;
    std::map<std::pair<SplitKind, std::uint32_t>, std::vector<Outcomes>> by_source;
    for (std::size_t index = first; index < places[trees.end].split; ++index) {
      const Split& split = model.splits[index];
      by_source[{split.kind, split.source}].push_back(
          {&split, &right[(index - first) * rows.size()]});
    }
    std::vector<std::span<const Outcomes>> tasks;
    tasks.reserve(by_source.size());
    for (const auto& [key, own] : by_source) tasks.emplace_back(own);
    team.for_each(tasks.size(), [&](std::size_t task, std::size_t) { replay.find(tasks[task]); });
    team.for_each(ceil_div(rows.size(), kReplayBlock), [&](std::size_t index, std::size_t) {
      const Range block = nth_block(index, kReplayBlock, rows.size());
      for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
        const std::size_t offset = (places[tree].split - first) * rows.size() + block.begin;
        add_tree(model, places[tree], model.depths[tree], right.data() + offset, rows.size(),
                 rows.slice(block), folds, scores);
      }
    });
  }
}

}  // namespace tabbyboost
