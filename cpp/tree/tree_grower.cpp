#include "tree/tree_grower.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <tuple>

namespace tabbyboost {
namespace {

/// A combination gets statistics for at most this many of the tree's targets, since each target
/// costs a pass over the rows.
constexpr std::size_t kCombinationTargets = 3;

/// The noise on split scores fades once the tree's score is this many times what pure noise gives.
constexpr double kHighScore = 10;

/// The penalty of a new combination also takes from this share of the tree's score so far. So a new
/// category table must matter to the whole tree, and not just beat the other splits at its depth.
constexpr double kPenalisedScoreShare = 0.2;

/// Hiding a column saves time only if its whole pack is hidden, so `rsm` draws whole packs. With
/// fewer packs than this, that would leave too few different draws, and it draws single columns.
constexpr std::size_t kLeastPacksToDraw = 5;

SearchColumn search_column(const BinnedColumn& column, NanMode nan_mode) {
  // The last bin is never a candidate. In a one-hot column it is for unseen levels, and in a
  // numeric column nothing lies above it.
  const std::size_t bins = column.bin_count;
  SearchColumn search{
      column.view(), bins, {column.is_one_hot ? 0U : 1U, bins - 1}, {}, column.is_one_hot};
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
                       StatisticStore& store, const GrowerSettings& settings)
    : table_(table),
      recipes_(recipes),
      store_(store),
      settings_(settings),
      finder_(pool, settings.l2_leaf_reg),
      proposer_(table),
      is_restricted_(!settings.interaction_constraints.empty()),
      interactions_(settings.interaction_constraints, table.columns.size()),
      drawn_(table.columns.size(), kAllDepths) {
  for (FeatureIndex feature = 0; feature < table.columns.size(); ++feature) {
    const BinnedColumn& column = table.columns[feature];
    if (table.features[feature].is_ignored || weight_of(feature) == 0) continue;
    if (column.seen_levels > 1 || !column.borders.empty() ||
        (column.has_missing && !column.is_one_hot)) {
      (column.has_ids() ? statistic_features_ : binned_features_).push_back(feature);
    }
  }
  std::ranges::stable_sort(binned_features_, {}, [&](FeatureIndex feature) {
    const BinnedColumn& column = table.columns[feature];
    return std::tuple(column.is_wide(), !column.is_one_hot, column.bin_count);
  });
  const std::size_t usable = binned_features_.size() + statistic_features_.size();
  drawn_count_ = static_cast<std::size_t>(std::ceil(settings.rsm * static_cast<double>(usable)));
  hides_features_ = drawn_count_ < usable;
}

bool TreeGrower::may_use(const ColumnSource& source) const {
  // A combination's conditions are splits that the tree already has.
  return source.entry == nullptr
             ? may_use(source.feature)
             : !is_restricted_ || interactions_.allows(source.entry->projection->features);
}

void TreeGrower::add_table_columns(Random random) {
  std::vector<FeatureIndex> features = binned_features_;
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
  for (const FeatureIndex feature : features) {
    columns.push_back(search_column(table_.columns[feature], settings_.nan_mode));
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
  features.insert(features.end(), statistic_features_.begin(), statistic_features_.end());
  std::vector<Range> blocks = finder_.packs();
  if (blocks.size() < kLeastPacksToDraw) blocks.clear();
  for (std::size_t next = blocks.empty() ? 0 : blocks.back().end; next < features.size(); ++next)
    blocks.push_back({next, next + 1});

  std::ranges::fill(drawn_, 0);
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

/// Tells the proposer how near the newest combinations came to the best gain.
void TreeGrower::rate_combinations(std::span<const Candidate> candidates, double best_gain) {
  std::vector<double> shares(newest_.size());
  for (std::size_t index = candidates.size(), entry = newest_.size(); entry > 0; --entry) {
    for (; index > 0 && sources_[index - 1].entry == newest_[entry - 1].entry; --index) {
      const double gain = candidates[index - 1].gain * penalties_[index - 1];
      const double share = best_gain > 0 ? std::clamp(gain / best_gain, 0.0, 1.0) : 0;
      shares[entry - 1] = std::max(shares[entry - 1], share * share);
    }
  }
  proposer_.learn(shares);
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
    // statistics it could move the score either way.
    if (direction_of(source.feature) == 0)
      conditions_ = conditions_.with(Condition{source.feature, test});
  }
  splits_.push_back({source, test});
}

std::span<const Candidate> TreeGrower::score_depth(const TreeSetup& setup, double noise) {
  const std::size_t depth = splits_.size();
  add_single_statistics(setup);
  if (depth > 0) add_combinations(setup, depth);
  std::vector<DepthSet> wanted(hides_features_ ? sources_.size() : 0);
  for (std::size_t index = 0; index < wanted.size(); ++index)
    wanted[index] = drawn_[sources_[index].feature];
  return finder_.score(noise, setup.random.fork(Purpose::kScoreNoise).fork(depth),
                       depth + 1 == settings_.depth, wanted);
}

std::span<const GrownSplit> TreeGrower::grow(const TreeSetup& setup) {
  splits_.clear();
  sources_.clear();
  penalties_.clear();
  weights_.clear();
  waiting_ = statistic_features_;
  conditions_ = {};
  most_distinct_ = 1;
  store_.start_tree();
  proposer_.start_tree();
  interactions_.start_tree();
  finder_.start(*setup.sample);
  const Random column_random = setup.random.fork(Purpose::kColumnSample);
  add_table_columns(column_random.fork(0));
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
    if (depth > 0) rate_combinations(candidates, best_gain);
    if (depth + 1 < settings_.depth) finder_.split(*best, candidates[*best].test);
    record(sources_[*best], candidates[*best].test);
  }
  return splits_;
}

}  // namespace tabbyboost
