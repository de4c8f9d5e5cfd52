// Looks up rows' keys in a category table, and writes the bins of its statistics to their slots.
// predict/bin_lookup.h describes the layout.
#pragma once

#include "simd/kernels.h"
#include "simd/slot_kernels.h"
#include "simd/statistic_kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

/// Returns the payload of a hashed key, or 0 if the key is absent. An empty entry is all zeros, so
/// it does no harm if it happens to match the tag.
inline std::uint64_t find_payload(const KeyLookup& table, const KeyBucket& bucket,
                                  std::uint64_t hash) {
  using Entries = Vector<std::uint64_t, kVectorBytes == 16 ? 16 : 32>;
  constexpr std::size_t kLanes = sizeof(Entries) / sizeof(std::uint64_t);
  const std::uint64_t tag = hash << table.tag_shift;
  Entries found = {};
  for (std::size_t lane = 0; lane < kBucketEntries; lane += kLanes) {
    const auto entries = load<Entries>(bucket.entries + lane);
    found |= entries & bits_as<Entries>((entries & ~table.payload_mask) == tag);
  }
  std::uint64_t payload = or_of_lanes(found);
  if (__builtin_expect(bucket.entries[kBucketEntries - 1] != 0, 0) && payload == 0) {
    const SpilledKey* spilled = table.spilled;
    for (std::size_t span = table.spilled_count; span > 1; span -= span / 2) {
      spilled += (spilled[span / 2].hash <= hash) * (span / 2);
    }
    payload = spilled->hash == hash ? spilled->payload : 0;
  }
  return payload & table.payload_mask;
}

inline const KeyBucket& bucket_of(const KeyLookup& table, std::uint64_t hash) {
  __extension__ using Wide = unsigned __int128;
  return table.buckets[static_cast<std::size_t>(Wide{hash} * table.bucket_count >> 64)];
}

/// Computes each row's key from the outcomes of the table's conditions and from its category ids.
template <class Key>
inline void combine_keys(const KeyLookup& table, const std::uint32_t* ids, const std::int8_t* slots,
                         std::size_t count, Key* __restrict keys) {
  if (table.condition_count > 0) {
    LeafIndex outcomes[kPredictBlock];
    find_leaves(table.conditions, table.condition_count, slots, count, outcomes);
    for (std::size_t row = 0; row < count; ++row) keys[row] = outcomes[row];
  } else if (table.member_count == 0) {
    for (std::size_t row = 0; row < count; ++row) keys[row] = 0;
  }
  for (std::size_t index = 0; index < table.member_count; ++index) {
    const std::uint32_t* own = ids + table.members[index].plan * kPredictBlock;
    const auto radix = static_cast<Key>(table.members[index].id_count);
    if (index + table.condition_count == 0) {
      for (std::size_t row = 0; row < count; ++row) keys[row] = own[row];
    } else {
      for (std::size_t row = 0; row < count; ++row) keys[row] = keys[row] * radix + own[row];
    }
  }
}

/// Writes the hashed keys of `count` rows. `id_of(member)` and `slot_of(test)` give the first
/// row's.
inline void hash_keys(const KeyLookup& table, const auto& id_of, const auto& slot_of,
                      std::size_t count, std::uint64_t* __restrict keys) {
  // The hash is linear, so each part has a factor of its own, and the last one's is M squared.
  std::uint64_t factor = kHashedKeyFactor;
  for (std::size_t row = 0; row < count; ++row) keys[row] = 0;
  for (std::size_t index = table.condition_count; index-- > 0;) {
    const std::int8_t* slot = slot_of(table.conditions[index]);
    const std::int8_t threshold = table.conditions[index].threshold;
    factor *= kHashedKeyFactor;
    for (std::size_t row = 0; row < count; ++row) keys[row] += slot[row] > threshold ? factor : 0;
  }
  for (std::size_t index = table.member_count; index-- > 0;) {
    const std::uint32_t* ids = id_of(table.members[index]);
    factor *= kHashedKeyFactor;
    for (std::size_t row = 0; row < count; ++row)
      keys[row] += factor * static_cast<std::uint64_t>(static_cast<std::int32_t>(ids[row]));
  }
  for (std::size_t row = 0; row < count; ++row) keys[row] >>= 64 - kHashedKeyBits;
}

/// Unpacks the statistics from `first` to `end`, which are bit fields of each row's word, into
/// their slots.
inline void spread_fields(const KeyLookup& table, const std::uint32_t* __restrict words,
                          std::size_t count, std::size_t first, std::size_t end,
                          std::int8_t* __restrict slots) {
  for (std::size_t statistic = first; statistic < end; ++statistic) {
    const BinField field = table.fields[statistic];
    std::int8_t* slot = slots + statistic * kPredictBlock;
    for (std::size_t row = 0; row < count; ++row) {
      slot[row] =
          static_cast<std::int8_t>(((words[row] >> field.shift) & field.mask) ^ field.unseen);
    }
  }
}

template <class Key>
inline void find_payloads(const KeyLookup& shared_table, const Key* keys, std::size_t count,
                          std::uint32_t* __restrict payloads) {
  constexpr std::size_t kAhead = 16;
  const KeyLookup table = shared_table;
  const auto fetch = [&](std::size_t row) {
    __builtin_prefetch(&bucket_of(table, keys[row] * table.multiplier));
  };
  for (std::size_t row = 0; row < least(count, kAhead); ++row) fetch(row);
  for (std::size_t row = 0; row < count; ++row) {
    fetch(least(row + kAhead, count - 1));
    const std::uint64_t hash = keys[row] * table.multiplier;
    payloads[row] = static_cast<std::uint32_t>(find_payload(table, bucket_of(table, hash), hash));
  }
}

/// Fills the table's slots for `count` rows, from the block's category ids and other slots.
inline void look_up_table(const KeyLookup& table, const std::uint32_t* ids, std::size_t count,
                          std::int8_t* slots) {
  std::uint32_t found[kPredictBlock];
  if (table.buckets == nullptr) {
    combine_keys(table, ids, slots, count, found);
  } else if (table.has_narrow_keys) {
    std::uint32_t keys[kPredictBlock];
    combine_keys(table, ids, slots, count, keys);
    find_payloads(table, keys, count, found);
  } else {
    std::uint64_t keys[kPredictBlock];
    const auto id_of = [=](const KeyMember& member) { return ids + member.plan * kPredictBlock; };
    const auto slot_of = [=](const SlotTest& test) { return slots + test.offset; };
    if (table.has_hashed_keys) hash_keys(table, id_of, slot_of, count, keys);
    if (!table.has_hashed_keys) combine_keys(table, ids, slots, count, keys);
    find_payloads(table, keys, count, found);
  }
  std::int8_t* own = slots + table.offset;
  const std::size_t width = table.statistics;
  if (table.values == nullptr) return spread_fields(table, found, count, 0, width, own);
  if (width == 1)
    return look_up_bins(found, count, table.values, reinterpret_cast<std::uint8_t*>(own));
  for (std::size_t first = 0; first < width; first += 4) {
    std::uint32_t words[kPredictBlock];
    const std::uint8_t* values = table.values + first;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < count; ++row)
      words[row] = load<std::uint32_t>(values + found[row] * width);
    spread_fields(table, words, count, first, least(width, first + 4), own);
  }
}

/// Fills the slots of all the category tables for one row. `ids` are indexed by feature, and `keys`
/// is scratch space. Up to three bytes past the last slot are overwritten.
inline void look_up_row(const KeyLookup* tables, std::size_t count, const std::uint32_t* ids,
                        std::uint64_t* keys, std::int8_t* slots) {
  const auto id_of = [=](const KeyMember& member) { return ids + member.feature; };
  const auto slot_of = [=](const SlotTest& test) { return slots + test.offset / kPredictBlock; };
  // All the keys are computed and prefetched first, so that their cache misses overlap.
  for (std::size_t index = 0; index < count; ++index) {
    const KeyLookup& table = tables[index];
    std::uint64_t key = 0;
    if (table.has_hashed_keys) {
      hash_keys(table, id_of, slot_of, 1, &key);
    } else {
      for (std::size_t bit = table.condition_count; bit-- > 0;)
        key = 2 * key + (*slot_of(table.conditions[bit]) > table.conditions[bit].threshold);
      for (std::size_t member = 0; member < table.member_count; ++member)
        key = key * table.members[member].id_count + *id_of(table.members[member]);
    }
    keys[index] = key * table.multiplier;
    __builtin_prefetch(table.buckets == nullptr
                           ? static_cast<const void*>(table.values + key * table.statistics)
                           : &bucket_of(table, keys[index]));
  }
  for (std::size_t index = 0; index < count; ++index) {
    const KeyLookup& table = tables[index];
    const std::uint64_t found =
        table.buckets == nullptr ? keys[index]
                                 : find_payload(table, bucket_of(table, keys[index]), keys[index]);
    std::int8_t* own = slots + table.offset / kPredictBlock;
    if (table.values != nullptr) {
      for (std::size_t first = 0; first < table.statistics; first += 4) {
        store(own + first, load<std::uint32_t>(table.values + found * table.statistics + first));
      }
      continue;
    }
    for (std::size_t statistic = 0; statistic < table.statistics; ++statistic) {
      const BinField field = table.fields[statistic];
      own[statistic] =
          static_cast<std::int8_t>(((found >> field.shift) & field.mask) ^ field.unseen);
    }
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
