// Lays out category tables for the kernels that look keys up.
//
// A category table with few possible keys becomes an array of slot values by key. Any other becomes
// a hash map whose buckets are cache lines of eight 64-bit entries, all compared at once, so a
// lookup has one cache miss and next to no branch. The hash is a permutation of the key's bits. Its
// top bits choose the bucket, and the entry holds the rest as a tag, so keys are still compared
// exactly. Below the tag is a payload: the bins themselves if they fit, and otherwise the key's row
// in an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/model.h"
#include "simd/kernels.h"

namespace tabbyboost {

/// Bins run from 0 to 255, but processors compare signed bytes.
constexpr std::int8_t to_slot_value(std::size_t bin) {
  return static_cast<std::int8_t>(bin ^ 0x80);
}

class BinLookup {
 public:
  BinLookup(const CategoryTable& category_table, std::uint64_t key_space);

  std::size_t bucket_count() const { return bucket_count_; }

  /// Fills in the zeroed `buckets`, and the parts of `view` that concern keys and bins.
  void build(KeyBucket* buckets, KeyLookup& view);

 private:
  void build_array(std::size_t rows);
  void build_buckets(KeyBucket* buckets, KeyLookup& view);

  const CategoryTable* category_table_;
  std::uint64_t key_space_;
  std::size_t bucket_count_ = 0;
  int payload_bits_ = 0;
  bool has_rows_ = true;  ///< Whether the bins are in `values_`.
  std::vector<BinField> fields_;
  std::vector<std::uint8_t> values_;
  std::vector<SpilledKey> spilled_;  ///< Those that found their bucket full.
};

}  // namespace tabbyboost
