// Random streams named by (seed, purpose, tree, ...), so no draw depends on which thread asks.
// The generator is SplitMix64 (Steele, Lea and Flood, 2014).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tabbyboost {

constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

enum class Purpose : std::uint8_t {
  kBorders,
  kShuffle,
  kPermutation,
  kTree,
  kRowSample,
  kColumnSample,
  kCombinations,
  kScoreNoise,
  kHoldout,
  kLeaves,
  kScoreParts,
  kScoreOrder,
  kLastDates,
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix_bits(seed + kIncrement)) {}

  /// An independent stream, which leaves this one untouched.
  Random fork(std::uint64_t index) const { return Random(state_ ^ mix_bits(index + 1)); }
  Random fork(Purpose purpose) const { return fork(~static_cast<std::uint64_t>(purpose) - 1); }

  std::uint64_t next() { return mix_bits(state_ += kIncrement); }
  /// Uniform below `bound`, which must be under 2^32.
  std::size_t below(std::size_t bound) { return ((next() >> 32) * bound) >> 32; }
  /// Uniform in the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  /// Nearly normal, with mean 0 and variance 1: the sum of four uniform draws.
  double bell() {
    const std::uint64_t bits = next();
    const std::uint64_t sum =
        (bits & 0xffff) + ((bits >> 16) & 0xffff) + ((bits >> 32) & 0xffff) + (bits >> 48);
    return (static_cast<double>(sum) / 0xffff - 2) * 1.7320508075688772;
  }

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

}  // namespace tabbyboost
