// The kernels that turn numbers, target statistics and category keys into bins.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "data/border_search.h"
#include "kernel_test.h"
#include "predict/bin_lookup.h"

using namespace tabbyboost;

namespace {

constexpr std::uint16_t kMissingBin = 7;

int plain_bin(double value, const std::vector<double>& borders) {
  if (std::isnan(value)) return kMissingBin;
  return 1 + static_cast<int>(std::lower_bound(borders.begin(), borders.end(), value) -
                              borders.begin());
}

void check_bins(const std::vector<double>& values, const std::vector<double>& borders) {
  const BorderSearch search(borders, kMissingBin);
  std::vector<std::uint16_t> bins(values.size());
  kernels().find_bins(values.data(), values.size(), search.lookup(), bins.data());
  for (std::size_t i = 0; i < values.size(); ++i) CHECK(bins[i] == plain_bin(values[i], borders));
  if (borders.size() > 254) return;  // The bins would not fit in a slot.

  // The same values as the features of one row, whose slots are in the opposite order.
  const auto count = static_cast<std::uint32_t>(values.size());
  std::vector<RowSlot> numeric(count);
  for (std::uint32_t i = 0; i < count; ++i)
    numeric[i] = {search.lookup(), (i + 1) % count, count - 1 - (i + 1) % count};
  std::vector<std::int8_t> slots(count);
  kernels().bin_row(numeric.data(), count, values.data(), slots.data());
  for (std::size_t i = 0; i < count; ++i) CHECK(slots[count - 1 - i] == bins[i] - 128);
}

void bins_count_the_borders_below() {
  for (std::size_t count = 0; count < 1000; count += count < 260 ? 1 : 370) {
    // With the smaller step, many borders and values round to the same float.
    const double step = count % 2 == 0 ? 1 : 1e-8;
    std::vector<double> borders(count);
    for (std::size_t i = 0; i < count; ++i) borders[i] = 1 + static_cast<double>(i) * step;
    std::vector<double> values = {NAN, INFINITY, -INFINITY, 1e300};
    for (std::size_t half = 0; half < 2 * count + 150; ++half)
      values.push_back(1 + (static_cast<double>(half) / 2 - 1) * step);
    // Then whole vectors of values that equal no border.
    for (std::size_t i = 0; i < count + 150; ++i) values.push_back(static_cast<double>(i) + 0.3);
    check_bins(values, borders);
  }
  Random random(1);
  for (const std::size_t count : kCounts) {
    std::vector<double> borders = random_between<double>(random, random.below(100), -1, 1);
    std::sort(borders.begin(), borders.end());
    check_bins(generate<double>(count, [&] { return random.below(8) == 0 ? NAN : random.bell(); }),
               borders);
  }
}

void statistics_are_binned_on_their_grid() {
  // The grid reaches past both the first bin and the last.
  const StatisticGrid grid{.shift = 0.25F,
                           .prior_weight = 1.5F,
                           .softness = 0.7F,
                           .scale = 40,
                           .offset = 16,
                           .last_bin = 31};
  Random random(2);
  for (const std::size_t count : kCounts) {
    const auto sums = generate<CategorySum>(count, [&] {
      const auto weight = static_cast<float>(random.below(20));
      return CategorySum{weight * static_cast<float>(0.5 * random.bell()), weight};
    });
    std::vector<std::uint8_t> bins(count);
    kernels().bin_statistics(sums.data(), count, grid, bins.data());
    for (std::size_t i = 0; i < count; ++i) {
      const double z = (double{sums[i].target} + grid.shift) / (sums[i].weight + grid.prior_weight);
      const double place = z / (std::abs(z) + grid.softness) * grid.scale + grid.offset;
      const auto bin_at = [](double at) { return std::clamp(std::floor(at), 0.0, 31.0); };
      CHECK(bins[i] == bin_at(place - 1e-5) || bins[i] == bin_at(place + 1e-5));
    }
  }
}

void bins_are_looked_up_by_id() {
  Random random(3);
  const auto by_id = random_below<std::uint8_t>(random, 70000, 256);
  for (const std::size_t count : kCounts) {
    const auto ids = random_below<std::uint32_t>(random, count, by_id.size());
    std::vector<std::uint8_t> bins(count);
    kernels().look_up_bins(ids.data(), count, by_id.data(), bins.data());
    for (std::size_t i = 0; i < count; ++i) CHECK(bins[i] == by_id[ids[i]]);
  }
}

/// A random category table, laid out for the kernels, and blocks of rows to look up in it.
class LookupCase {
 public:
  LookupCase(std::uint32_t conditions, const std::vector<std::uint64_t>& id_counts,
             std::size_t statistics) {
    conditions_ =
        generate<SlotTest>(conditions, [&] { return random_slot_test(random_, kInputSlots); });
    std::uint64_t key_space = std::uint64_t{1} << conditions;
    for (const std::uint64_t id_count : id_counts) {
      // A block lists ids by `plan` and a single row by `feature`, so the two are made to differ.
      const auto index = static_cast<std::uint32_t>(members_.size());
      members_.push_back({index + 1, kFeatures - 1 - index, id_count});
      key_space *= id_count;
    }
    draw_blocks(statistics);
    table_.statistics.resize(statistics);
    for (Statistic& statistic : table_.statistics) {
      statistic.borders.resize(kStatisticBins - 1);
      statistic.unseen_bin = static_cast<std::uint8_t>(random_.below(kStatisticBins));
    }
    table_.bins =
        random_below<std::uint8_t>(random_, table_.keys.size() * statistics, kStatisticBins);

    view.conditions = conditions_.data();
    view.condition_count = conditions;
    view.members = members_.data();
    view.member_count = static_cast<std::uint32_t>(members_.size());
    view.offset = kInputSlots * kPredictBlock;
    lookup_.emplace(table_, key_space);
    buckets_.resize(lookup_->bucket_count());
    lookup_->build(buckets_.data(), view);
  }

  void check() const {
    for (const std::size_t count : kBlockCounts) check_block(blocks_[0], count);
    for (const Block& block : blocks_) check_block(block, kPredictBlock);
  }

  KeyLookup view = {};

 private:
  static constexpr std::uint32_t kInputSlots = 5;
  static constexpr std::uint32_t kFeatures = 4;
  static constexpr std::size_t kStatisticBins = 32;

  struct Block {
    std::vector<std::int8_t> slots;
    std::vector<std::uint32_t> ids;
  };

  std::uint64_t key_of(const Block& block, std::size_t row) const {
    std::uint64_t key = plain_leaf(conditions_.data(), conditions_.size(), block.slots.data(), row);
    for (const KeyMember& member : members_)
      key = key * member.id_count + block.ids[member.plan * kPredictBlock + row];
    return key;
  }

  /// Draws the rows, and puts about three in four of their keys in the table.
  void draw_blocks(std::size_t statistics) {
    std::vector<std::uint64_t>& keys = table_.keys;
    for (Block& block : blocks_) {
      block.slots =
          random_below<std::int8_t>(random_, (kInputSlots + statistics) * kPredictBlock, 256);
      block.ids.resize(kFeatures * kPredictBlock);
      for (std::size_t row = 0; row < kPredictBlock; ++row) {
        for (const KeyMember& member : members_) {
          block.ids[member.plan * kPredictBlock + row] =
              static_cast<std::uint32_t>(random_.below(member.id_count));
        }
        if (mix_bits(key_of(block, row)) % 4 != 1) keys.push_back(key_of(block, row));
      }
    }
    std::sort(keys.begin(), keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  }

  void check_block(const Block& block, std::size_t count) const {
    std::vector<std::int8_t> slots = block.slots;
    kernels().look_up_table(view, block.ids.data(), count, slots.data());
    CHECK(std::equal(&slots[0], &slots[view.offset], block.slots.data()));
    const std::vector<std::uint64_t>& keys = table_.keys;
    const std::size_t width = table_.statistics.size();
    for (std::size_t row = 0; row < count; ++row) {
      // A single row is looked up in the table twice, with the second copy's slots after the first.
      std::vector<std::int8_t> row_slots = slots_of_row(block.slots, row);
      std::uint32_t ids[kFeatures] = {};
      for (const KeyMember& member : members_)
        ids[member.feature] = block.ids[member.plan * kPredictBlock + row];
      KeyLookup views[2] = {view, view};
      views[1].offset += static_cast<std::uint32_t>(width * kPredictBlock);
      std::uint64_t space[2];
      kernels().look_up_row(views, 2, ids, space, row_slots.data());

      const auto found = std::lower_bound(keys.begin(), keys.end(), key_of(block, row));
      const bool is_seen = found != keys.end() && *found == key_of(block, row);
      for (std::size_t index = 0; index < width; ++index) {
        const int bin = is_seen ? table_.bins[(found - keys.begin()) * width + index]
                                : table_.statistics[index].unseen_bin;
        CHECK(slots[(kInputSlots + index) * kPredictBlock + row] == bin - 128);
        CHECK(row_slots[kInputSlots + index] == bin - 128);
        CHECK(row_slots[kInputSlots + width + index] == bin - 128);
      }
    }
  }

  Random random_{4};
  std::vector<SlotTest> conditions_;
  std::vector<KeyMember> members_;
  Block blocks_[8];
  CategoryTable table_;
  std::vector<KeyBucket> buckets_;
  std::optional<BinLookup> lookup_;
};

void keys_are_looked_up_in_arrays() {
  const auto check = [](const LookupCase& lookup) {
    CHECK(lookup.view.buckets == nullptr);
    lookup.check();
  };
  check({0, {}, 2});
  check({0, {300}, 1});
  check({3, {}, 4});
  check({2, {7, 30}, 6});
}

void keys_are_looked_up_in_hash_tables() {
  const auto check = [](const LookupCase& lookup, bool has_narrow_keys, bool has_bins_in_payload) {
    CHECK(lookup.view.buckets != nullptr && lookup.view.spilled_count > 1);
    CHECK(lookup.view.has_narrow_keys == has_narrow_keys);
    CHECK((lookup.view.values == nullptr) == has_bins_in_payload);
    lookup.check();
  };
  check({0, {1000, 3000}, 3}, true, true);
  check({2, {1000, 3000}, 9}, true, false);
  check({1, {100000, 70000, 900}, 5}, false, true);
  // These keys have 63 bits, so their tags are shifted to make room for the payload.
  check({0, {2000000, 2000000, 2000000}, 1}, false, true);
}

void values_outside_a_fence_are_copied() {
  Random random(2);
  for (const std::size_t count : kCounts) {
    const std::vector<double> values = generate<double>(
        count, [&] { return random.below(8) == 0 ? NAN : static_cast<double>(random.below(200)); });
    std::vector<double> expected;
    for (const double value : values) {
      if (value == 1 || value == 198) expected.push_back(value);
    }
    std::vector<double> outside(count);
    outside.resize(kernels().copy_outside(values.data(), count, {2, 197, 0, 199}, outside.data()));
    CHECK(outside == expected);
  }
}

}  // namespace

int main() {
  bins_count_the_borders_below();
  values_outside_a_fence_are_copied();
  statistics_are_binned_on_their_grid();
  bins_are_looked_up_by_id();
  keys_are_looked_up_in_arrays();
  keys_are_looked_up_in_hash_tables();
}
