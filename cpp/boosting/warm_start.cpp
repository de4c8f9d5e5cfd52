#include "boosting/warm_start.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "boosting/defaults.h"
#include "categorical/ordered_sums.h"
#include "categorical/permutation.h"
#include "data/categories.h"
#include "support/key_index.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kMostReplayedFolds = 8;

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

  /// For each row, a byte whose bit f is set if the split sends it right in fold f.
  Buffer<std::uint8_t> outcomes(const Split& split) const {
    Buffer<std::uint8_t> right(rows_.size(), 0);
    if (split.kind == SplitKind::kOneHot) {
      std::ranges::transform(ids_[split.source], right.begin(),
                             [&](CategoryId id) { return in_all_folds(id == split.value); });
    } else if (split.kind == SplitKind::kNumeric) {
      Buffer<double> numbers(rows_.size());
      read_numbers(table_.columns[split.source], rows_, model_.features[split.source].origin,
                   numbers.data());
      std::ranges::transform(numbers, right.begin(),
                             [&](double x) { return in_all_folds(split.sends_right(x)); });
    } else {
      compare_statistic(split, right.data());
    }
    return right;
  }

 private:
  void compare_statistic(const Split& split, std::uint8_t* right) const {
    const CategoryTable& table = model_.tables[split.source];
    const Statistic& recipe = table.statistics[split.statistic];
    Buffer<CategoryId> groups(rows_.size());
    std::vector<CategoryTotal> totals(group_rows(table, groups) + std::size_t{1});
    const auto summed = [&](double target) -> double {
      return recipe.kind == StatisticKind::kClassFrequency ? target == recipe.target_class : target;
    };
    const double border = recipe.borders[split.value];
    Labels labels = labels_.view();
    labels = labels.of_target(std::min<std::size_t>(recipe.target_class, labels.target_count - 1));
    if (recipe.kind == StatisticKind::kCount) labels.weights = nullptr;
    for (std::size_t fold = 0; fold < orders_.size(); ++fold) {
      std::ranges::fill(totals, CategoryTotal{});
      sum_in_order(orders_[fold], groups.data(), labels, summed, totals,
                   [&](std::size_t row, CategoryTotal earlier) {
                     const bool is_above = earlier[0] + recipe.prior_weight * recipe.prior >
                                           border * (earlier[1] + recipe.prior_weight);
                     right[row] |= static_cast<std::uint8_t>(is_above << fold);
                   });
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (recipe.kind == StatisticKind::kCount)
        right[row] = in_all_folds(totals[groups[row]][1] > border);
      if (groups[row] == 0) right[row] = in_all_folds(recipe.unseen_bin > split.value);
    }
  }

  /// Numbers the rows' keys from 1. Rows with a category that the model lacks get 0.
  std::uint32_t group_rows(const CategoryTable& table, Buffer<CategoryId>& groups) const {
    Buffer<std::uint64_t> keys(rows_.size(), 0);
    for (std::size_t bit = 0; bit < table.conditions.size(); ++bit) {
      const Buffer<std::uint8_t> right = outcomes(table.conditions[bit]);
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

void replay_trees(Team& team, const Model& model, const LabelledTable& source, std::size_t folds,
                  const Options& options, double* scores) {
  const PresentRows present(source.table->rows, source.labels.weights);
  const RowSelection rows = present.selection();
  const OrderedReplay replay(team, model, source, rows, folds, options);
  const std::vector<TreePlace> places = tree_places(model);
  const std::size_t outputs = model.outputs();
  std::vector<Buffer<std::uint8_t>> outcomes(kMaxDepth);
  for (std::size_t tree = 0; tree < model.depths.size(); ++tree) {
    const std::size_t depth = model.depths[tree];
    team.for_each(depth, [&](std::size_t level, std::size_t) {
      outcomes[level] = replay.outcomes(model.splits[places[tree].split + level]);
    });
    const float* values = &model.leaf_values[places[tree].leaf * outputs];
    team.for_each(team.size(), [&](std::size_t part, std::size_t) {
      const Range own = nth_part(part, team.size(), rows.size());
      for (std::size_t i = own.begin; i < own.end; ++i) {
        double* score = scores + rows[i] * folds * outputs;
        for (std::size_t fold = 0; fold < folds; ++fold) {
          std::size_t leaf = 0;
          for (std::size_t level = 0; level < depth; ++level) {
            leaf |= (std::size_t{outcomes[level][i]} >> fold & 1) << level;
          }
          for (std::size_t output = 0; output < outputs; ++output) {
            *score++ += model.scale * values[(output << depth) + leaf];
          }
        }
      }
    });
  }
}

}  // namespace

void check_can_continue(const Model& model) {
  for (const CategoryTable& table : model.tables) {
    if (table.statistics.front().kind != StatisticKind::kImported) continue;
    throw std::invalid_argument(
        "init_model has imported category statistics, which could leak the labels of its training "
        "rows; fit anew, or give its raw scores on new rows as a baseline");
  }
}

RowSketch sketch_training_rows(Team& team, const LabelledTable& source, const BinnedTable& table,
                               std::optional<std::size_t> all_rows) {
  constexpr std::size_t kNumericFeatures = 8;  // Enough to tell rows apart.
  constexpr std::size_t kBlockRows = 2048;
  const PresentRows present(source.table->rows, source.labels.weights);
  std::vector<std::uint64_t> hashes(table.training_rows);
  std::size_t numeric = 0;
  for (std::size_t index = 0; index < table.features.size(); ++index) {
    const Feature& feature = table.features[index];
    if (feature.is_ignored || (!feature.is_categorical && ++numeric > kNumericFeatures)) continue;
    std::vector<std::uint64_t> level_hashes(feature.levels.id_count());
    for (CategoryId id = 1; id <= feature.levels.size(); ++id) {
      level_hashes[id] = hash_text(feature.levels.level(id));
    }
    team.for_each(ceil_div(hashes.size(), kBlockRows), [&](std::size_t block, std::size_t) {
      const Range rows = nth_block(block, kBlockRows, hashes.size());
      std::array<double, kBlockRows> numbers;
      if (!feature.is_categorical) {
        read_numbers(source.table->columns[index], present.selection().slice(rows), 0,
                     numbers.data());
      }
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        // As float32, so that a table saved with fewer digits is still the same table.
        const auto number_bits = [&] {
          const auto number = static_cast<float>(numbers[row - rows.begin]);
          return std::isnan(number) ? 1 : std::bit_cast<std::uint32_t>(number + 0.0F);
        };
        const std::uint64_t value =
            feature.is_categorical ? level_hashes[table.columns[index].value(row)] : number_bits();
        hashes[row] = mix_bits(hashes[row] + value + 1);
      }
    });
  }
  return sketch_rows(std::move(hashes), all_rows);
}

std::vector<double> continue_scores(Team& team, const Evaluator& earlier,
                                    const LabelledTable& source, bool are_its_own_rows,
                                    const Options& options) {
  const Model& model = earlier.model();
  const std::size_t rows = source.table->rows;
  const std::size_t outputs = model.outputs();
  const std::span baseline = source.labels.baseline;
  const std::size_t folds =
      are_its_own_rows ? std::min(count_permutations(options, rows), kMostReplayedFolds) : 1;
  std::vector<double> scores(rows * folds * outputs);
  if (!are_its_own_rows) {
    earlier.predict(team, *source.table, {.raw = true, .baseline = baseline.data()}, scores.data());
    return scores;
  }
  for (std::size_t cell = 0; cell < scores.size(); ++cell) {
    const std::size_t output = cell % outputs;
    scores[cell] = model.bias[output] +
                   (baseline.empty() ? 0 : baseline[cell / (folds * outputs) * outputs + output]);
  }
  replay_trees(team, model, source, folds, options, scores.data());
  return scores;
}

}  // namespace tabbyboost
