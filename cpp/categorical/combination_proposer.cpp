#include "categorical/combination_proposer.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {
namespace {

/// Added to every rating in a draw, so that a combination that has done badly can still be drawn.
constexpr double kLeastRating = 0.05;
/// Each further proposal at a depth needs this much more, so a table whose combinations seldom come
/// near winning pays for few of them.
constexpr double kPriorityPerProposal = 0.15;
// Ratings are moving averages. These are the weights of a new result in the rating of the
// combination itself and, on its first trial, in that of the feature that it added.
constexpr double kOwnUpdate = 0.4;
constexpr double kPartnerUpdate = 0.2;

/// The most keys that a combination may have. Workers exchange a total for each key of each
/// combination that they try, so a large distributed fit has a limit.
std::uint64_t most_keys(const BinnedTable& table) {
  constexpr std::size_t kMostSharedKeys = std::size_t{1} << 22;
  const bool is_bounded =
      table.workers.size() > 1 && table.workers.total(table.training_rows) > kMostSharedKeys;
  return is_bounded ? kMostSharedKeys : kNoKey;
}

std::uint64_t mark_of(FeatureIndex feature) { return mix_bits(feature + std::uint64_t{1}); }

}  // namespace

CombinationProposer::CombinationProposer(const BinnedTable& table)
    : table_(table),
      most_keys_(most_keys(table)),
      memory_{std::vector<double>(table.columns.size(), 1)} {}

std::span<const CombinationProposer::Proposal> CombinationProposer::propose(
    std::span<const Projection* const> bases, std::span<const FeatureIndex> features,
    std::size_t count, Random random) {
  options_.clear();
  for (std::size_t index = 0; index < bases.size(); ++index) {
    const Projection& base = *bases[index];
    // The fingerprint ignores the borders of conditions, which seldom recur exactly.
    std::uint64_t fingerprint = 0;
    std::uint64_t borders = 0;
    for (const FeatureIndex feature : base.features) fingerprint += mark_of(feature);
    for (const Condition& condition : base.conditions) {
      fingerprint += mark_of(condition.feature);
      borders = mix_bits(borders + condition.test.high + 1);
    }
    const std::uint64_t space =
        key_space(table_.features, base.features, base.conditions.size()).value_or(0);
    for (const FeatureIndex feature : features) {
      const std::uint64_t joined = fingerprint + mark_of(feature);
      std::uint64_t keys = 0;
      if (std::ranges::binary_search(base.features, feature) ||
          __builtin_mul_overflow(space, table_.features[feature].levels.id_count(), &keys) ||
          keys > most_keys_) {
        continue;
      }
      const std::uint32_t position = known_.find(joined);
      const double rating =
          position == 0 ? memory_.partner_rating[feature] : memory_.rating[position - 1];
      // A random factor of at least 1 lets a lower rating win now and then.
      const double priority = (rating + kLeastRating) / std::sqrt(std::sqrt(random.uniform()));
      options_.push_back({priority, {index, feature}, joined, joined + borders});
    }
  }

  proposals_.clear();
  auto next = options_.begin();
  while (proposals_.size() < count && next != options_.end()) {
    std::iter_swap(next, std::ranges::max_element(next, options_.end(), {}, &Option::priority));
    if (next->priority < kPriorityPerProposal * static_cast<double>(proposals_.size() + 1)) break;
    if (std::ranges::find(proposed_, next->identity) != proposed_.end()) {
      *next = options_.back();
      options_.pop_back();
      next = options_.begin() + std::ssize(proposals_);
      continue;
    }
    proposed_.push_back(next->identity);
    proposals_.push_back(next++->proposal);
  }
  return proposals_;
}

void CombinationProposer::recall(const Memory& memory) {
  memory_ = memory;
  for (const std::uint64_t fingerprint : memory.fingerprints) known_.insert(fingerprint);
  memory_.rating.resize(known_.size());
}

void CombinationProposer::learn(std::span<const double> shares) {
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const Option& option = options_[index];
    double& partner = memory_.partner_rating[option.proposal.feature];
    const std::size_t position = known_.insert(option.fingerprint);
    if (position > memory_.rating.size()) {
      memory_.fingerprints.push_back(option.fingerprint);
      memory_.rating.push_back(partner);
      partner += kPartnerUpdate * (shares[index] - partner);
    }
    memory_.rating[position - 1] += kOwnUpdate * (shares[index] - memory_.rating[position - 1]);
  }
}

}  // namespace tabbyboost
