#include "boosting/booster.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "boosting/defaults.h"
#include "support/tune.h"

namespace tabbyboost {
namespace {

/// The table is already in the order of the first permutation.
std::vector<Permutation> make_permutations(const BinnedTable& table, const Options& options, const Plan& plan) {
  std::vector<Permutation> permutations(1);
  if (!plan.ordered && !has_statistics(table)) return permutations;
  permutations[0] = identity_permutation(table.training_rows);
  const Random random = Random(options.seed).fork(Purpose::kPermutation);
  while (permutations.size() < plan.permutation_count) {
    if (TUNE(ANTI, 0) && permutations.size() % 2 == 1) { permutations.push_back(permutations.back()); std::ranges::reverse(permutations.back()); continue; }
    permutations.push_back(block_permutation(table.training_rows, random.fork(permutations.size())));
  }
  return permutations;
}

}  // namespace

Booster::Booster(Team& team, const BinnedTable& table, Labels labels, const Objective& objective,
                 const Options& options, const Plan& plan)
    : team_(team),
      table_(table),
      training_labels_(labels.slice({0, table.training_rows})),
      objective_(objective),
      options_(options),
      l2_(plan.l2_leaf_reg),
      permutations_(make_permutations(table, options, plan)),
      recipes_(training_labels_, objective),
      store_(team, table, recipes_, permutations_, plan.used_ram_limit),
      folds_(team, objective, training_labels_, table.rows, permutations_, plan),
      sampler_(team, options, plan, table.training_rows),
      grower_(team, table, recipes_, store_, options, plan),
      ensemble_(objective) {}

/// The outputs that choose a tree's splits, in random order. All outputs get leaf values.
std::vector<std::size_t> Booster::draw_outputs(Random random) const {
  std::vector<std::size_t> outputs(objective_.outputs());
  std::iota(outputs.begin(), outputs.end(), std::size_t{0});
  random.shuffle(std::span(outputs));
  outputs.resize(std::min<std::size_t>(outputs.size(), TUNE(OUTPUTS, 16)));
  return outputs;
}

/// The noise on split scores fades once the sum of the learning rates passes ln(rows).
double Booster::score_noise() const {
  const auto rows = static_cast<double>(table_.training_rows);
  return options_.random_strength * rows / (rows + std::exp(std::min(length_ * TUNE(FADE, 1), 100.0)));
}

std::vector<Folds::Level> Booster::levels_in_all_folds(std::span<const GrownSplit> splits) {
  std::vector<StatisticStore::Request> requests;
  for (const auto& [source, test] : splits) {
    if (source.entry == nullptr || source.statistic.is_count) continue;
    for (std::size_t fold = 0; fold < permutations_.size(); ++fold) {
      requests.push_back({source.entry, source.statistic.target, fold});
    }
  }
  store_.fill(requests);
  std::vector<Folds::Level> levels;
  for (std::size_t fold = 0; fold < permutations_.size(); ++fold) {
    for (const auto& [source, test] : splits) {
      levels.push_back({source.entry == nullptr ? table_.columns[source.feature].view()
                                                : store_.column(*source.entry, source.statistic, fold),
                        test});
    }
  }
  return levels;
}

std::vector<double> Booster::weigh_leaves(std::size_t leaf_count) {
  const std::size_t rows = table_.training_rows;
  const std::size_t chunk_rows = std::max({std::size_t{8192}, 8 * leaf_count, rows / 64});
  const std::size_t chunks = ceil_div(rows, chunk_rows);
  double* sums = scratch(chunk_weights_, chunks * leaf_count);
  team_.for_each(chunks, [&](std::size_t chunk, std::size_t) {
    const Range range = nth_block(chunk, chunk_rows, rows);
    kernels().weigh_leaves(training_labels_.slice(range).weights, &leaves()[range.begin], range.size(),
                           leaf_count, sums + chunk * leaf_count);
  });
  std::vector<double> weights(leaf_count);
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) weights[leaf] += sums[chunk * leaf_count + leaf];
  }
  return weights;
}

void Booster::add_tree(double learning_rate) {
  const Random random = Random(options_.seed).fork(Purpose::kTree).fork(ensemble_.size());
  const std::size_t fold = folds_.search_fold(ensemble_.size());
  const std::vector<std::size_t> outputs = draw_outputs(random);
  const Sample& sample = sampler_.draw(folds_.source(fold, outputs), random.fork(Purpose::kRowSample));
  const std::span targets = std::span(outputs).first(std::min<std::size_t>(outputs.size(), TUNE(STARGETS, 4)));
  const std::span splits = grower_.grow({&sample, fold, targets, score_noise(), random});
  folds_.add_tree(levels_in_all_folds(splits), {l2_, learning_rate});
  length_ += learning_rate;
  ensemble_.add_tree(splits, leaf_values(), weigh_leaves(std::size_t{1} << splits.size()));
}

Model Booster::finish(std::size_t trees) && {
  return std::move(ensemble_).finish(team_, table_, store_.combiner(), recipes_, permutations_[0], trees);
}

}  // namespace tabbyboost
