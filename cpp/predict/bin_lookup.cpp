#include "predict/bin_lookup.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace tabbyboost {
namespace {

int bits_below(std::uint64_t bound) { return static_cast<int>(std::bit_width(bound - 1)); }

}  // namespace

BinLookup::BinLookup(const CategoryTable& category_table, std::uint64_t key_space)
    : category_table_(&category_table), key_space_(key_space) {
  const std::size_t width = category_table.statistics.size();
  const std::size_t keys = category_table.keys.size();
  // An array of all keys is used where it is little larger than a hash map would be.
  if (key_space > std::min<std::size_t>((8192 + 32 * keys) / width, 1U << 30) && key_space > 1) {
    int field_bits = 0;
    for (const Statistic& statistic : category_table.statistics) {
      const int bits = bits_below(statistic.borders.size() + 1);
      fields_.push_back({static_cast<std::uint8_t>(field_bits),
                         static_cast<std::uint8_t>((1 << bits) - 1),
                         static_cast<std::uint8_t>(to_slot_value(statistic.unseen_bin))});
      field_bits = std::min(field_bits + bits, 64);
    }
    bucket_count_ = keys * 5 / 16 + 2;
    const auto room = [&] {
      return 64 - bits_below(key_space) + bits_below(bucket_count_ + 1) - 1;
    };
    has_rows_ = field_bits > std::min(room(), 31);
    payload_bits_ = has_rows_ ? bits_below(keys + 1) : field_bits;
    while (room() < payload_bits_) bucket_count_ *= 2;
  }
  if (!has_rows_) return;
  fields_.clear();
  for (std::size_t index = 0; index < width; ++index) {
    fields_.push_back({static_cast<std::uint8_t>(index % 4 * 8), 0xff, 0});
  }
}

void BinLookup::build_array(std::size_t rows) {
  const CategoryTable& category_table = *category_table_;
  const std::size_t width = category_table.statistics.size();
  values_.resize(rows * width + 3);  // Values are read four at a time.
  for (std::size_t index = 0; index < width; ++index) {
    values_[index] =
        static_cast<std::uint8_t>(to_slot_value(category_table.statistics[index].unseen_bin));
  }
  for (std::size_t done = width; done < rows * width; done *= 2) {
    std::copy_n(values_.data(), std::min(done, rows * width - done), &values_[done]);
  }
  for (std::size_t index = 0; index < category_table.keys.size(); ++index) {
    std::ranges::transform(
        std::span(&category_table.bins[index * width], width),
        &values_[(bucket_count_ == 0 ? category_table.keys[index] : index + 1) * width],
        to_slot_value);
  }
}

void BinLookup::build_buckets(KeyBucket* buckets, KeyLookup& view) {
  const std::size_t width = fields_.size();
  const int key_bits = bits_below(key_space_);
  view.buckets = buckets;
  view.bucket_count = bucket_count_;
  view.has_narrow_keys = key_bits <= 32;
  // The hash has the key's bits at the top. Those of a bucket's keys lie in a range so short that
  // they differ even with the first few shifted out, which makes room for the payload.
  view.multiplier = (0x9e3779b97f4a7c15 >> (64 - key_bits) | 1) << (64 - key_bits);
  view.tag_shift = static_cast<std::uint8_t>(std::max(payload_bits_ - (64 - key_bits), 0));
  view.payload_mask = (std::uint64_t{1} << payload_bits_) - 1;
  // A block at a time and a step at a time, which lets the payloads be packed in vectors.
  constexpr std::size_t kBlock = 256;
  const KeyLookup layout = view;
  const std::span keys = category_table_->keys;
  std::vector<std::uint16_t> sizes(bucket_count_);
  for (std::size_t first = 0; first < keys.size(); first += kBlock) {
    const std::size_t count = std::min(kBlock, keys.size() - first);
    std::array<std::uint32_t, kBlock> payloads = {};
    std::array<std::uint64_t, kBlock> hashes;
    std::array<std::size_t, kBlock> homes;
    if (has_rows_)
      std::iota(payloads.begin(), payloads.end(), static_cast<std::uint32_t>(first + 1));
    for (std::size_t index = 0; !has_rows_ && index < width; ++index) {
      const BinField field = fields_[index];
      const std::uint8_t* bins = &category_table_->bins[first * width + index];
      for (std::size_t i = 0; i < count; ++i) {
        payloads[i] |=
            static_cast<std::uint32_t>((bins[i * width] ^ field.unseen ^ 0x80) & field.mask)
            << field.shift;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      __extension__ using Wide = unsigned __int128;
      hashes[i] = keys[first + i] * layout.multiplier;
      homes[i] = static_cast<std::size_t>(Wide{hashes[i]} * layout.bucket_count >> 64);
      __builtin_prefetch(buckets + homes[i], 1);
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (payloads[i] == 0) continue;
      const std::uint64_t hash = hashes[i];
      const std::size_t bucket = homes[i];
      if (sizes[bucket] < kBucketEntries) {
        buckets[bucket].entries[sizes[bucket]++] = hash << layout.tag_shift | payloads[i];
      } else {
        spilled_.push_back({hash, payloads[i]});
      }
    }
  }
  if (spilled_.empty()) spilled_.push_back({0, 0});
  std::ranges::sort(spilled_, {}, &SpilledKey::hash);
  view.spilled = spilled_.data();
  view.spilled_count = spilled_.size();
}

void BinLookup::build(KeyBucket* buckets, KeyLookup& view) {
  view.statistics = static_cast<std::uint32_t>(fields_.size());
  view.fields = fields_.data();
  view.multiplier = 1;
  if (has_rows_) {
    build_array(bucket_count_ == 0 ? key_space_ : category_table_->keys.size() + 1);
    view.values = values_.data();
  }
  if (bucket_count_ > 0) build_buckets(buckets, view);
}

}  // namespace tabbyboost
