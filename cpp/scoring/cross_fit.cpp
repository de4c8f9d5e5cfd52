#include "scoring/cross_fit.h"

#include "support/key_index.h"

namespace tabbyboost {

Parts Parts::at_random(Labels labels, std::span<const std::uint64_t> hashes, std::uint64_t seed) {
  // A value with more rows than this is sure to come again, so its rows may learn from each other.
  constexpr RowIndex kMostCopies = 10;
  KeyIndex places;
  std::vector<RowIndex> counts;
  for (const std::uint64_t hash : hashes) {
    const std::size_t place = places.insert(hash);
    counts.resize(places.size());
    ++counts[place - 1];
  }
  Parts parts;
  const Random random = Random(seed).fork(Purpose::kScoreParts);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const bool is_common = counts[places.find(hashes[row]) - 1] > kMostCopies;
    const std::uint64_t key =
        labels.groups != nullptr ? labels.groups[row] : (is_common ? row : hashes[row]);
    parts.lanes_.push_back(static_cast<std::uint8_t>(random.fork(key).below(kWholeLane)));
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    parts.learners_[lane].fill(1);
    parts.learners_[lane][lane] = 0;
  }
  return parts;
}

Parts Parts::in_time_order(Labels labels) {
  Parts parts;
  parts.lanes_.resize(labels.size());
  const Permutation order = first_order(labels, std::nullopt);
  std::size_t part = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const bool starts_group = labels.groups == nullptr || place == 0 ||
                              labels.groups[order[place]] != labels.groups[order[place - 1]];
    if (starts_group) part = place * kLanes / order.size();
    parts.lanes_[order[place]] = static_cast<std::uint8_t>(part == 0 ? kWholeLane : part - 1);
  }
  for (std::size_t scoring = 0; scoring < kLanes; ++scoring) {
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      parts.learners_[scoring][lane] = scoring == kWholeLane || lane > scoring ? 1 : 0;
  }
  return parts;
}

}  // namespace tabbyboost
