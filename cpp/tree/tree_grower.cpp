#include "tree/tree_grower.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

namespace tabbyboost {
namespace {

/// A combination gets statistics for at most this many of the tree's targets, since each target
/// costs a pass over the rows.
constexpr std::size_t kCombinationTargets = 2;
/// A combination is scored at later depths only if it had this share of the best gain at its first.
constexpr double kLastingShare = 0.7;

/// The noise on split scores fades once the tree's score is this many times what pure noise gives.
constexpr double kHighScore = 10;

/// The penalty of a new combination also takes from this share of the tree's score so far. So a new
/// category table must matter to the whole tree, and not just beat the other splits at its depth.
constexpr double kPenalisedScoreShare = 0.2;

/// Hiding a column saves time only if its whole pack is hidden, so `rsm` draws whole packs. With
/// fewer packs than this, that would leave too few different draws, and it draws single columns.
constexpr std::size_t kLeastPacksToDraw = 5;

SearchColumn search_column(const BinnedColumn& column, BinView view, std::size_t bins,
                           NanMode nan_mode) {
  // The last bin is never a candidate. In a one-hot column it is for unseen levels, and in a
  // numeric column nothing lies above it.
  SearchColumn search{view, bins, {column.is_one_hot ? 0U : 1U, bins - 1}, {}, column.is_one_hot};
  if (column.is_one_hot || !column.has_missing) return search;
  // The last of these thresholds sets the missing values apart from all others, which every
  // `nan_mode` allows.
  search.present_thresholds = {nan_mode == NanMode::kMin ? bins - 1 : 1, bins};
  if (nan_mode == NanMode::kMax) search.thresholds = {};
  return search;
}

/// A score is a square root, so the higher it already is, the less even a strong split adds to it.
/// The noise shrinks in step, or it would drown the deeper splits of trees that fit well.
double noise_after(double score, const TreeSetup& setup) {
  const double high_score = kHighScore * setup.sample->null_deviation;
  return high_score > 0 ? setup.noise * high_score / std::hypot(high_score, score) : 0;
}

}  // namespace

TreeGrower::TreeGrower(ThreadPool& pool, const BinnedTable& table, const Recipes& recipes,
                       StatisticStore& store, SparseColumns& sparse, const GrowerSettings& settings)
    : table_(table),
      recipes_(recipes),
      store_(store),
      sparse_(sparse),
      settings_(settings),
      finder_(pool, settings.l2_leaf_reg),
      proposer_(table),
      screen_(table.columns.size(), settings.features_per_tree),
      is_restricted_(!settings.interaction_constraints.empty()),
      interactions_(settings.interaction_constraints, table.columns.size()),
      gains_(table.columns.size()),
      drawn_(table.columns.size(), kAllDepths) {
  for (FeatureIndex feature = 0; feature < table.columns.size(); ++feature) {
    const BinnedColumn& column = table.columns[feature];
    if (table.features[feature].is_ignored || weight_of(feature) == 0) continue;
    if (column.seen_levels > 1 || !column.borders.empty() ||
        (column.has_missing && !column.is_one_hot)) {
      (column.is_sparse() ? sparse_features_ : dense_features_).push_back(feature);
      if (column.has_ids()) statistic_features_.push_back(feature);
    }
  }
  std::ranges::stable_sort(dense_features_, {}, [&](FeatureIndex feature) {
    const BinnedColumn& column = table.columns[feature];
    return std::tuple(column.is_wide(), !column.is_one_hot, column.bin_count);
  });
}

bool TreeGrower::may_use(const ColumnSource& source) const {
  // A combination's conditions are splits that the tree already has.
  return source.entry == nullptr
             ? may_use(source.feature)
             : !is_restricted_ || interactions_.allows(source.entry->projection->features);
}

/// Returns the tree's features that have bins. Those with statistics go to `waiting_`.
std::vector<FeatureIndex> TreeGrower::choose_features(const Sample& sample) {
  std::vector<FeatureIndex> binned =
      sparse_.most_promising(sparse_features_, settings_.features_per_tree,
                             settings_.feature_weights, sample, settings_.l2_leaf_reg);
  waiting_.clear();
  for (const FeatureIndex feature : screen_.start_tree(dense_features_))
    (table_.columns[feature].has_ids() ? waiting_ : binned).push_back(feature);
  const std::size_t count = binned.size() + waiting_.size();
  drawn_count_ = static_cast<std::size_t>(std::ceil(settings_.rsm * static_cast<double>(count)));
  hides_features_ = drawn_count_ < count;
  if (settings_.rsm < 1) std::ranges::fill(drawn_, hides_features_ ? 0 : kAllDepths);
  return binned;
}

void TreeGrower::add_table_columns(std::vector<FeatureIndex> features, std::size_t border_step,
                                   Random random) {
  if (hides_features_) {
    // Columns that share a pack are drawn together, so each tree deals alike ones into new packs.
    random.shuffle(std::span(features));
    std::ranges::stable_sort(features, {}, [&](FeatureIndex feature) {
      const BinnedColumn& column = table_.columns[feature];
      return std::tuple(column.is_wide(), !column.is_one_hot, std::bit_width(column.bin_count));
    });
  }
  std::vector<SearchColumn> columns;
  columns.reserve(features.size());
  coarse_columns_.resize(std::max(coarse_columns_.size(), features.size()));
  for (const FeatureIndex feature : features) {
    const BinnedColumn& column = table_.columns[feature];
    const CoarseBins& coarse = coarse_.emplace_back(column, border_step, random);
    BinView view = sparse_.bins_of(feature);
    if (coarse.merges()) {
      std::uint8_t* merged = scratch(coarse_columns_[columns.size()], table_.training_rows);
      coarse.merge(static_cast<const std::uint8_t*>(view.data), table_.training_rows, merged);
      view.data = merged;
    }
    columns.push_back(search_column(column, view, coarse.count(), settings_.nan_mode));
    columns.back().direction = direction_of(feature);
    weights_.push_back(weight_of(feature));
    sources_.push_back({feature, nullptr, {}});
  }
  penalties_.resize(sources_.size(), 1);
  finder_.add_columns(columns);
}

/// Each depth sees a run of the features, which are shuffled in blocks and laid in a ring. The run
/// starts anywhere, so all features have the same chance, whatever the size of their blocks.
void TreeGrower::draw_features(Random random) {
  std::vector<FeatureIndex> features(sources_.size());
  std::ranges::transform(sources_, features.begin(), &ColumnSource::feature);
  features.insert(features.end(), waiting_.begin(), waiting_.end());
  std::vector<Range> blocks = finder_.packs();
  if (blocks.size() < kLeastPacksToDraw) blocks.clear();
  for (std::size_t next = blocks.empty() ? 0 : blocks.back().end; next < features.size(); ++next)
    blocks.push_back({next, next + 1});

  for (std::size_t depth = 0; depth < settings_.depth; ++depth) {
    random.shuffle(std::span(blocks));
    std::size_t place = random.below(features.size());
    for (const Range block : blocks) {
      for (std::size_t index = block.begin; index < block.end; ++index) {
        if (place < drawn_count_) drawn_[features[index]] |= DepthSet{1} << depth;
        if (++place == features.size()) place = 0;
      }
    }
  }
}

/// Makes candidates of the statistics of `newest_`.
void TreeGrower::add_statistics(const TreeSetup& setup, std::span<const std::size_t> targets) {
  std::vector<StatisticStore::Request> requests;
  for (const ColumnSource& source : newest_) {
    for (const std::size_t target : targets)
      requests.push_back({source.entry, target, setup.permutation});
  }
  store_.fill(requests);
  for (const ColumnSource& source : newest_)
    most_distinct_ = std::max(most_distinct_, source.entry->distinct);

  std::vector<SearchColumn> columns;
  for (const ColumnSource& source : newest_) {
    StatisticStore::Entry* entry = source.entry;
    const double entry_penalty = penalty(*entry);
    double weight = 1;
    for (const FeatureIndex feature : entry->projection->features) weight *= weight_of(feature);
    const auto add = [&](StatisticId statistic) {
      columns.push_back({.bins = store_.column(*entry, statistic, setup.permutation),
                         .bin_count = kStatisticBins,
                         .thresholds = {0, kStatisticBins - 1}});
      sources_.push_back({source.feature, entry, statistic});
      penalties_.push_back(entry_penalty);
      weights_.push_back(weight);
    };
    for (const std::size_t target : targets) {
      for (std::uint32_t variant = 0; variant < recipes_.variant_count(); ++variant) {
        add({false, static_cast<std::uint32_t>(target), variant});
      }
    }
    add({.is_count = true});
  }
  finder_.add_columns(columns);
}

/// A feature's statistics are computed at the first depth that sees it.
void TreeGrower::add_single_statistics(const TreeSetup& setup) {
  newest_.clear();
  for (const FeatureIndex feature : waiting_) {
    if (is_drawn(feature)) newest_.push_back({feature, &store_.single(feature), {}});
  }
  std::erase_if(waiting_, [&](FeatureIndex feature) { return is_drawn(feature); });
  if (!newest_.empty()) add_statistics(setup, setup.targets);
}

void TreeGrower::add_combinations(const TreeSetup& setup, std::size_t depth) {
  newest_.clear();
  if (settings_.max_ctr_complexity < 2 || statistic_features_.empty()) return;
  // The bases are each projection that the tree has split on, and all of its other splits together.
  std::vector<const Projection*> bases;
  std::vector<StatisticStore::Entry*> entries;
  for (const GrownSplit& split : splits_) {
    StatisticStore::Entry* entry = split.source.entry;
    if (entry != nullptr && entry->projection->complexity() < settings_.max_ctr_complexity &&
        std::ranges::find(entries, entry) == entries.end()) {
      bases.push_back(entry->projection);
      entries.push_back(entry);
    }
  }
  if (!conditions_.conditions.empty()) bases.push_back(&conditions_);

  std::vector<FeatureIndex> partners;
  std::ranges::copy_if(statistic_features_, std::back_inserter(partners),
                       [&](FeatureIndex feature) { return is_drawn(feature) && may_use(feature); });
  const Random random = setup.random.fork(Purpose::kCombinations).fork(depth);
  for (const auto [base, feature] :
       proposer_.propose(bases, partners, settings_.combinations_per_depth, random)) {
    if (base == entries.size()) entries.push_back(&store_.conditions_only(conditions_));
    newest_.push_back({feature, &store_.extension(*entries[base], feature), {}});
  }
  add_statistics(
      setup, setup.targets.first(std::min<std::size_t>(setup.targets.size(), kCombinationTargets)));
}

/// Scales the gain of a combination that would add a large new table to the model.
double TreeGrower::penalty(const StatisticStore::Entry& entry) const {
  if (entry.projection->complexity() == 1 || used_.contains(*entry.projection)) return 1;
  const double size = static_cast<double>(entry.distinct) / static_cast<double>(most_distinct_);
  return std::pow(1 + size, -settings_.model_size_reg);
}

/// Returns the column whose gain is greatest after penalties and noise. `best_gain` gets the
/// greatest gain before noise.
std::optional<std::size_t> TreeGrower::choose(std::span<const Candidate> candidates,
                                              double& best_gain) const {
  const double stake = kPenalisedScoreShare * finder_.unsplit_score();
  std::optional<std::size_t> best;
  double best_score = -std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const Candidate& candidate = candidates[index];
    const ColumnSource& source = sources_[index];
    if (!candidate.is_valid || !is_drawn(source.feature) || !may_use(source)) continue;
    const double gain =
        candidate.gain * (candidate.gain > 0 ? weights_[index] : 1) * penalties_[index] -
        stake * (1 - penalties_[index]);
    best_gain = std::max(best_gain, gain);
    if (const double score = gain + candidate.noise * weights_[index]; score > best_score) {
      best_score = score;
      best = index;
    }
  }
  return best;
}

void TreeGrower::rate_features(std::span<const Candidate> candidates, double best_gain) {
  for (std::size_t index = 0; index < candidates.size() && best_gain > 0; ++index) {
    const ColumnSource& source = sources_[index];
    if (source.entry != nullptr && source.entry->projection->complexity() > 1) continue;
    screen_.note(source.feature,
                 std::min(weights_[index] * candidates[index].gain / best_gain, 1.0));
  }
}

/// Tells the proposer how near the newest combinations came to the best gain. Those that were far
/// from it are not scored at later depths.
void TreeGrower::rate_combinations(std::span<const Candidate> candidates, double best_gain) {
  std::vector<double> shares(newest_.size());
  for (std::size_t index = candidates.size(), entry = newest_.size(); entry > 0; --entry) {
    for (; index > 0 && sources_[index - 1].entry == newest_[entry - 1].entry; --index) {
      const double gain = candidates[index - 1].gain * penalties_[index - 1];
      const double share = best_gain > 0 ? std::clamp(gain / best_gain, 0.0, 1.0) : 0;
      shares[entry - 1] = std::max(shares[entry - 1], share * share);
      if (share < kLastingShare) lives_[index - 1] = 0;
    }
  }
  proposer_.learn(shares);
}

void TreeGrower::credit(const ColumnSource& source, double gain) {
  const std::span features = source.entry == nullptr
                                 ? std::span<const FeatureIndex>(&source.feature, 1)
                                 : source.entry->projection->features;
  for (const FeatureIndex feature : features)
    gains_[feature] += std::max(gain, 0.0) / static_cast<double>(features.size());
}

void TreeGrower::record(ColumnSource source, BinTest test) {
  if (source.entry != nullptr) {
    mark_used(*source.entry->projection);
    for (const FeatureIndex feature : source.entry->projection->features) {
      if (is_restricted_) interactions_.use(feature);
    }
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (sources_[index].entry == source.entry) penalties_[index] = 1;
    }
  } else {
    // Where training has no missing value, one met later goes the way of the median.
    const BinnedColumn& column = table_.columns[source.feature];
    if (!column.is_one_hot && !column.has_missing) {
      test.low = settings_.nan_mode == NanMode::kLearned ? test.high < column.median_bin
                                                         : settings_.nan_mode == NanMode::kMax;
    }
    if (is_restricted_) interactions_.use(source.feature);
    // A feature with a monotone constraint stays out of combinations, because through their
    // statistics it could move the score either way. So does a sparse one, whose bins do not last.
    if (direction_of(source.feature) == 0 && !column.is_sparse())
      conditions_ = conditions_.with(Condition{source.feature, test});
  }
  splits_.push_back({source, test});
}

std::span<const Candidate> TreeGrower::score_depth(const TreeSetup& setup, double noise) {
  const std::size_t depth = splits_.size();
  add_single_statistics(setup);
  if (depth > 0) add_combinations(setup, depth);
  lives_.resize(sources_.size(), kAllDepths);
  std::vector<DepthSet> wanted = lives_;
  for (std::size_t index = 0; index < wanted.size(); ++index)
    wanted[index] &= drawn_[sources_[index].feature];
  return finder_.score(noise, setup.random.fork(Purpose::kScoreNoise).fork(depth),
                       depth + 1 == settings_.depth, wanted);
}

std::span<const GrownSplit> TreeGrower::grow(const TreeSetup& setup) {
  splits_.clear();
  sources_.clear();
  penalties_.clear();
  weights_.clear();
  lives_.clear();
  coarse_.clear();
  conditions_ = {};
  most_distinct_ = 1;
  proposer_.start_tree();
  interactions_.start_tree();
  finder_.start(*setup.sample);
  const Random column_random = setup.random.fork(Purpose::kColumnSample);
  add_table_columns(choose_features(*setup.sample), setup.border_step, column_random.fork(0));
  if (hides_features_) draw_features(column_random.fork(1));

  double score = 0;
  for (std::size_t depth = 0; depth < settings_.depth; ++depth) {
    const double noise = noise_after(score, setup);
    std::span candidates = score_depth(setup, noise);
    double best_gain = 0;
    std::optional<std::size_t> best = choose(candidates, best_gain);
    if (!best && hides_features_) {
      // No drawn feature can split the rows, so this depth sees them all.
      for (DepthSet& depths : drawn_) depths |= DepthSet{1} << depth;
      finder_.repeat_depth();
      candidates = score_depth(setup, noise);
      best = choose(candidates, best_gain);
    }
    if (!best) break;
    score = finder_.unsplit_score() + candidates[*best].gain;
    credit(sources_[*best], candidates[*best].gain * (score + finder_.unsplit_score()));
    rate_features(candidates, best_gain);
    if (depth > 0) rate_combinations(candidates, best_gain);
    if (depth + 1 < settings_.depth) finder_.split(*best, candidates[*best].test);
    coarse_.resize(sources_.size());
    record(sources_[*best], coarse_[*best].to_fine(candidates[*best].test));
  }
  screen_.finish_tree();
  return splits_;
}

}  // namespace tabbyboost
