// With the trees' structure and the whole-table constants fixed, a row's label reaches neither the
// statistics nor the supporting predictions of that row or of any earlier one.
#include <string>
#include <utility>
#include <vector>

#include "boosting/permutation_scores.h"
#include "categorical/statistic_store.h"
#include "check.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kRows = 300;
constexpr std::size_t kPermutations = 3;
constexpr CategoryId kLevels = 6;

/// For each permutation and position: the row's statistics, and the prediction behind its gradient.
struct Seen {
  std::vector<std::vector<int>> statistics;
  std::vector<double> predictions;
};

class Experiment {
 public:
  explicit Experiment(const std::string& loss, std::size_t classes) : features_(2) {
    Random random(7);
    table_ = {features_, std::vector<BinnedColumn>(2), kRows, kRows};
    for (std::size_t column = 0; column < 2; ++column) {
      for (CategoryId id = 1; id <= kLevels; ++id)
        features_[column].levels.insert(std::to_string(id));
      for (std::size_t row = 0; row < kRows; ++row) {
        table_.columns[column].ids.push_back(static_cast<CategoryId>(1 + random.below(kLevels)));
      }
    }
    for (std::size_t row = 0; row < kRows; ++row) {
      targets.push_back(static_cast<double>(random.below(classes == 3 ? 3 : 2)));
      weights_.push_back(static_cast<float>(0.5 + random.uniform()));
    }
    for (std::size_t permutation = 0; permutation < kPermutations; ++permutation)
      orders.push_back(random_permutation(kRows, random.fork(permutation)));
    // The constants are fitted here, once. Later changes to `targets` show through the labels'
    // view.
    objective_ = make_objective(loss, classes, labels());
    recipes_.emplace(labels(), *objective_);
  }

  Seen run(std::size_t permutation) {
    ThreadPool pool;
    const IdCombiner combiner(table_);
    StatisticStore store(pool, table_, combiner, *recipes_, orders, 0);
    PermutationScores scores(pool, *objective_, labels(), kRows, orders,
                             {.ordered = true, .has_statistics = true, .depth = 2});
    StatisticStore::Entry& single = store.single(0);
    StatisticStore::Entry& pair = store.extension(single, 1);
    for (std::size_t index = 0; index < kPermutations; ++index) {
      store.fill({{{&single, 0, index}, {&pair, 0, index}}});
    }
    for (std::uint16_t tree = 0; tree < 24; ++tree) {
      std::vector<PermutationScores::SplitColumn> columns;
      for (std::size_t index = 0; index < kPermutations; ++index) {
        for (const auto* entry : {&single, &pair}) {
          columns.push_back({store.column(*entry, {false, 0, tree % 2U}, index),
                             {0, static_cast<std::uint16_t>(tree + 4), false}});
        }
      }
      scores.add_tree(columns, {.l2 = 1, .learning_rate = 0.3});
    }

    Seen seen{std::vector<std::vector<int>>(kRows), std::vector<double>(kRows)};
    for (std::size_t position = 0; position < kRows; ++position) {
      for (const auto* entry : {&single, &pair}) {
        for (std::uint32_t variant = 0; variant < recipes_->variant_count(); ++variant) {
          const void* bins = store.column(*entry, {false, 0, variant}, permutation).data;
          seen.statistics[position].push_back(
              static_cast<const std::uint8_t*>(bins)[orders[permutation][position]]);
        }
      }
    }
    // The search takes its tails' gradients from exactly the models that are examined here.
    const SampleSource source = scores.source(permutation, std::vector<std::size_t>{0});
    CHECK(source.has_tails && source.series.back().positions.end == kRows);
    for (std::size_t index = 0; index < source.series.size() / 2; ++index) {
      const DerivativeSeries& tail = source.series[2 * index + 1];
      const ScoreTrack& model = scores.support(permutation, index);
      CHECK(tail.derivatives == model.derivatives(0));
      for (std::size_t position = tail.positions.begin; position < tail.positions.end; ++position) {
        seen.predictions[position] = model.scores()[0][position];
      }
    }
    return seen;
  }

  std::vector<double> targets;
  std::vector<Permutation> orders;

 private:
  Labels labels() const { return {targets, weights_.data()}; }

  std::vector<Feature> features_;
  BinnedTable table_;
  std::vector<float> weights_;
  std::unique_ptr<Objective> objective_;
  std::optional<Recipes> recipes_;
};

void labels_reach_only_later_rows(const std::string& loss, std::size_t classes) {
  Experiment experiment(loss, classes);
  for (std::size_t permutation = 1; permutation < kPermutations; ++permutation) {
    const Seen before = experiment.run(permutation);
    for (std::size_t changed = 0; changed < kRows; ++changed) {
      double& target = experiment.targets[experiment.orders[permutation][changed]];
      const double original = std::exchange(target, target == 0 ? 1 : 0);
      const Seen after = experiment.run(permutation);
      target = original;
      for (std::size_t position = 0; position <= changed; ++position) {
        CHECK(after.statistics[position] == before.statistics[position]);
        CHECK(after.predictions[position] == before.predictions[position]);
      }
      if (changed < kRows / 2) {
        CHECK(after.statistics != before.statistics);
        CHECK(after.predictions != before.predictions);
      }
    }
  }
}

}  // namespace

int main() {
  labels_reach_only_later_rows("RMSE", 0);
  labels_reach_only_later_rows("Logloss", 2);
  labels_reach_only_later_rows("MultiClass", 3);
}
