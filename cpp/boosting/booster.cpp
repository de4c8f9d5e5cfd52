#include "boosting/booster.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace tabbyboost {
namespace {

// With many classes, each tree's splits are chosen on a random few, and fewer still have their
// statistics as candidates. Otherwise the search would cost the square of the number of classes.
constexpr std::size_t kSearchOutputs = 12;
constexpr std::size_t kStatisticTargets = 4;

/// One tree in so many tries all borders, and mends what the others have blurred.
constexpr std::size_t kTreesPerFineTree = 7;

/// The noise on split scores is scaled by n / (n + e^(kNoiseFading * rate sum)) for n rows. So it
/// has halved when the rate sum reaches ln(n) / kNoiseFading, and then soon vanishes.
constexpr double kNoiseFading = 2;
constexpr double kLargestExponent = 100;  ///< Keeps that power finite.

/// The table is already in the order of the first permutation.
std::vector<Permutation> make_permutations(Labels rows, const Plan& plan) {
  if (!plan.is_permuted()) return std::vector<Permutation>(1);
  return training_permutations(rows, plan.permutation_count, plan.random_state);
}

SamplerSettings sampler_settings(const Options& options, const Plan& plan) {
  return {.row_sampling = options.row_sampling,
          .subsample = plan.subsample,
          .bagging_temperature = options.bagging_temperature,
          .l2_leaf_reg = plan.l2_leaf_reg};
}

GrowerSettings grower_settings(const Options& options, const Plan& plan) {
  return {.depth = plan.depth,
          .l2_leaf_reg = plan.l2_leaf_reg,
          .nan_mode = options.nan_mode,
          .rsm = options.rsm,
          .features_per_tree = plan.features_per_tree,
          .feature_weights = options.feature_weights,
          .monotone_constraints = options.monotone_constraints,
          .interaction_constraints = options.interaction_constraints,
          .max_ctr_complexity = options.max_ctr_complexity,
          .combinations_per_depth = plan.combinations_per_depth,
          .model_size_reg = options.model_size_reg};
}

std::uint64_t hash_splits(std::span<const GrownSplit> splits) {
  std::uint64_t hash = 0;
  for (const auto& [source, test] : splits) {
    for (const std::uint64_t field : std::initializer_list<std::uint64_t>{
             source.entry == nullptr ? source.feature : source.entry->distinct,
             source.statistic.is_count, source.statistic.target, source.statistic.variant, test.low,
             test.high}) {
      hash = mix_bits(hash + field + 1);
    }
  }
  return hash;
}

}  // namespace

Booster::Booster(ThreadPool& pool, const BoostingTask& task, Options options, const Plan& plan)
    : pool_(pool),
      task_(task),
      table_(task.table),
      options_(std::move(options)),
      plan_(plan),
      all_rows_(static_cast<double>(table_.workers.total(table_.training_rows))),
      rate_sum_(options_.init_model_rate_sum),
      permutations_(make_permutations(task.training_labels, plan)),
      store_(pool, table_, task.combiner, task.recipes, permutations_, plan.used_ram_limit),
      sparse_(pool, table_),
      scores_(pool, task.objective, task.training_labels, table_.rows, permutations_,
              {plan.ordered, plan.has_statistics, plan.depth}),
      sampler_(pool, sampler_settings(options_, plan), table_.training_rows, table_.workers),
      grower_(pool, table_, task.recipes, store_, sparse_, grower_settings(options_, plan)) {}

void Booster::start_tree() {
  store_.start_tree();
  sparse_.start_tree();
}

/// The outputs that choose a tree's splits, in random order. All outputs get leaf values.
std::vector<std::size_t> Booster::draw_outputs(Random random) const {
  std::vector<std::size_t> outputs(task_.objective.outputs());
  std::iota(outputs.begin(), outputs.end(), std::size_t{0});
  random.shuffle(std::span(outputs));
  outputs.resize(std::min<std::size_t>(outputs.size(), kSearchOutputs));
  return outputs;
}

double Booster::score_noise() const {
  return options_.random_strength * all_rows_ /
         (all_rows_ + std::exp(std::min(kNoiseFading * rate_sum_, kLargestExponent)));
}

std::vector<PermutationScores::SplitColumn> Booster::split_columns(
    std::span<const GrownSplit> splits) {
  std::vector<StatisticStore::Request> requests;
  for (const auto& [source, test] : splits) {
    if (source.entry == nullptr || source.statistic.is_count) continue;
    for (std::size_t permutation = 0; permutation < permutations_.size(); ++permutation) {
      requests.push_back({source.entry, source.statistic.target, permutation});
    }
  }
  store_.fill(requests);
  std::vector<PermutationScores::SplitColumn> columns;
  for (std::size_t permutation = 0; permutation < permutations_.size(); ++permutation) {
    for (const auto& [source, test] : splits) {
      columns.push_back({source.entry == nullptr
                             ? sparse_.bins_of(source.feature)
                             : store_.column(*source.entry, source.statistic, permutation),
                         test});
    }
  }
  return columns;
}

std::vector<double> Booster::weigh_leaves(std::span<const GrownSplit> splits) {
  const std::size_t leaf_count = std::size_t{1} << splits.size();
  const std::size_t rows = table_.training_rows;
  // The chunks depend on the data alone, so the sums do not depend on the threads. Each has many
  // more rows than there are leaf sums to merge.
  constexpr std::size_t kLeastChunkRows = 8192;
  constexpr std::size_t kLeastRowsPerLeaf = 8;
  constexpr std::size_t kMostChunks = 64;
  const std::size_t chunk_rows =
      std::max({kLeastChunkRows, kLeastRowsPerLeaf * leaf_count, rows / kMostChunks});
  const std::size_t chunks = ceil_div(rows, chunk_rows);
  double* sums = scratch(chunk_weights_, chunks * leaf_count);
  pool_.for_each(chunks, [&](std::size_t chunk, std::size_t) {
    const Range range = nth_block(chunk, chunk_rows, rows);
    kernels().weigh_leaves(task_.training_labels.slice(range).weights, &leaves()[range.begin],
                           range.size(), leaf_count, sums + chunk * leaf_count);
  });
  std::vector<double> weights(leaf_count);
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    for (std::size_t leaf = 0; leaf < leaf_count; ++leaf)
      weights[leaf] += sums[chunk * leaf_count + leaf];
  }
  // Workers whose maths libraries round differently could break a near tie in different ways, so a
  // hash of the splits travels with the weights.
  const auto hash = static_cast<double>(hash_splits(splits) >> 32);
  weights.push_back(hash);
  table_.workers.add_up(weights);
  Workers::require_agreement(weights.back() == hash * static_cast<double>(table_.workers.size()));
  weights.pop_back();
  return weights;
}

Random Booster::tree_random() const {
  return Random(plan_.random_state).fork(Purpose::kTree).fork(options_.init_model_trees + size());
}

void Booster::add_tree(double learning_rate) {
  const Random random = tree_random();
  const std::size_t permutation = scores_.search_permutation(options_.init_model_trees + size());
  const std::vector<std::size_t> outputs = draw_outputs(random);
  SampleSource source = scores_.source(permutation, outputs);
  if (options_.groups_are_implicit) source.groups = nullptr;
  const Sample& sample = sampler_.draw(source, random.fork(Purpose::kRowSample));
  std::vector<std::size_t> targets = task_.recipes.targets_for(outputs);
  targets.resize(std::min(targets.size(), kStatisticTargets));
  start_tree();
  const std::size_t border_step =
      (options_.init_model_trees + size()) % kTreesPerFineTree == 0 ? 1 : plan_.border_step;
  fit_leaves(grower_.grow({&sample, permutation, targets, score_noise(), random, border_step}),
             learning_rate);
}

void Booster::repeat_tree(std::span<const NamedSplit> splits, double learning_rate) {
  start_tree();
  std::vector<GrownSplit> grown;
  for (const auto& [condition, projection, statistic] : splits) {
    StatisticStore::Entry* entry = nullptr;
    if (!projection.features.empty()) {
      entry = &store_.entry_of(projection);
      store_.fill({{{entry, statistic.target, 0}}});
      grower_.mark_used(projection);
    }
    grown.push_back({{condition.feature, entry, statistic}, condition.test});
  }
  fit_leaves(grown, learning_rate);
}

void Booster::fit_leaves(std::span<const GrownSplit> splits, double learning_rate) {
  std::array<std::int8_t, kMaxDepth> directions = {};
  for (std::size_t depth = 0; depth < splits.size(); ++depth) {
    const auto& [source, test] = splits[depth];
    // A split that only sets missing values apart does not compare numbers, so no monotone
    // constraint applies to it.
    if (source.entry == nullptr && test.high + 1U < table_.columns[source.feature].bin_count) {
      directions[depth] = grower_.direction_of(source.feature);
    }
  }
  // Langevin noise (Ustimenko and Prokhorenkova, 2021), at a temperature of one over the rows.
  const double noise = std::sqrt(2 / (learning_rate * all_rows_));
  scores_.add_tree(split_columns(splits),
                   {plan_.l2_leaf_reg, learning_rate, plan_.leaf_estimation_iterations,
                    options_.min_data_in_leaf, std::span(directions).first(splits.size()),
                    options_.posterior_sampling ? noise : 0, tree_random().fork(Purpose::kLeaves)});
  rate_sum_ += learning_rate;
  leaf_weights_ = weigh_leaves(splits);
  splits_.clear();
  for (const auto& [source, test] : splits) {
    splits_.push_back({{source.feature, test},
                       source.entry == nullptr ? Projection{} : *source.entry->projection,
                       source.statistic});
  }
  ++size_;
}

}  // namespace tabbyboost
