// Seeded inputs for tests, and a comparison of numbers.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/kernels.h"
#include "support/random.h"

namespace tabbyboost {

/// The results of `count` calls of `make`. There is no spare capacity, so a sanitizer sees any
/// access past the end.
template <class Value, class Make>
std::vector<Value> generate(std::size_t count, const Make& make) {
  std::vector<Value> values(count);
  for (Value& value : values) value = static_cast<Value>(make());
  return values;
}

template <class Value>
std::vector<Value> random_below(Random& random, std::size_t count, std::size_t bound) {
  return generate<Value>(count, [&] { return random.below(bound); });
}

template <class Value>
std::vector<Value> random_between(Random& random, std::size_t count, double low, double high) {
  return generate<Value>(count, [&] { return low + (high - low) * random.uniform(); });
}

/// A whole number from -`limit` to `limit`.
inline int random_signed(Random& random, std::size_t limit) {
  return static_cast<int>(random.below(2 * limit + 1)) - static_cast<int>(limit);
}

inline PackedSum packed_sum(std::int32_t gradient, std::int32_t hessian) {
  return static_cast<PackedSum>(std::int64_t{gradient} * (std::int64_t{1} << 32) + hessian);
}

inline std::int32_t gradient_of(PackedSum sum) { return static_cast<std::int32_t>(sum >> 32); }
inline std::int32_t hessian_of(PackedSum sum) { return static_cast<std::int32_t>(sum); }

inline bool is_near(double actual, double expected, double tolerance) {
  return std::abs(actual - expected) <= tolerance;
}

}  // namespace tabbyboost
