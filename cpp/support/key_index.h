// A flat hash map from 64-bit keys to dense positions. Whole keys are compared, never hashes alone.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace tabbyboost {

class KeyIndex {
 public:
  explicit KeyIndex(std::size_t expected = 0)
      : slots_(std::bit_ceil(2 * expected + 8)), shift_(std::countl_zero(slots_.size()) + 1) {}

  /// The key's position, counted from 1 in order of insertion, or 0 if it is absent.
  std::uint32_t find(std::uint64_t key) const { return slots_[locate(key)].position; }

  /// The key's position, which is `size()` if it was absent.
  std::uint32_t insert(std::uint64_t key) {
    Slot& slot = slots_[locate(key)];
    if (slot.position != 0) return slot.position;
    slot = {key, ++size_};
    if (2 * std::size_t{size_} > slots_.size()) grow();
    return size_;
  }

  std::uint32_t size() const { return size_; }

 private:
#pragma pack(push, 4)
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t position = 0;
  };
#pragma pack(pop)

  std::size_t home(std::uint64_t key) const {
    return ((key ^ (key >> 32)) * 0x9e3779b97f4a7c15) >> shift_;
  }

  std::size_t locate(std::uint64_t key) const {
    std::size_t place = home(key);
    while (slots_[place].position != 0 && slots_[place].key != key) {
      place = (place + 1) & (slots_.size() - 1);
    }
    return place;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (const Slot& slot : old) {
      if (slot.position != 0) slots_[locate(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_;
  int shift_;
  std::uint32_t size_ = 0;
};

}  // namespace tabbyboost
