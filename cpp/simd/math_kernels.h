// The kernels' exp, log and random hash. They have no branches, so loops over them
// vectorise, and they give the same bits everywhere, which the C library's do not.
#pragma once

#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

inline constexpr float kLn2High = 0.693359375F;  // It has few bits, so its multiples are exact.
inline constexpr float kLn2Low = -2.12194440e-4F;

/// e^x, with a relative error of about 2e-7. The argument is clamped to ±40, so that no later
/// product is denormal, which would be slow.
inline float exp_of(float x) {
  constexpr float kRounder = 0x1.8p23F;
  x = least(greatest(x, -40.0F), 40.0F);
  const float shifted = x * 1.44269504F + kRounder;
  const float doublings = shifted - kRounder;
  const float r = x - doublings * kLn2High - doublings * kLn2Low;
  const float tail = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
  const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * tail)));
  return bits_as<float>(bits_as<std::uint32_t>(series) + (bits_as<std::uint32_t>(shifted) << 23));
}

/// ln x for a positive normal x, by the series of 2 atanh((m - 1) / (m + 1)) on its mantissa m.
inline float log_of(float x) {
  constexpr std::int32_t kRootHalf = 0x3f3504f3;
  const std::int32_t exponent = (bits_as<std::int32_t>(x) - kRootHalf) >> 23;
  const auto mantissa = bits_as<float>(bits_as<std::int32_t>(x) - exponent * (1 << 23));
  const float z = (mantissa - 1) / (mantissa + 1);
  const float square = z * z;
  const float series = z * (2 + square * (2.0F / 3 + square * (0.4F + square * (2.0F / 7))));
  return series + static_cast<float>(exponent) * 0.693147181F;
}

/// Returns the random bits at position `counter` of the stream that `seed` names.
inline std::uint32_t random_bits(std::uint64_t seed, std::uint32_t counter) {
  std::uint32_t bits = counter * 0x9e3779b9U + static_cast<std::uint32_t>(seed);
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bU + static_cast<std::uint32_t>(seed >> 32);
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
  return bits ^ (bits >> 16);
}

/// Uniform in the open interval (0, 1).
inline float random_uniform(std::uint64_t seed, std::uint32_t counter) {
  const auto bits = static_cast<std::int32_t>(random_bits(seed, counter) >> 9);
  return (static_cast<float>(bits) + 0.5F) * 0x1p-23F;
}

inline void exponentiate(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = exp_of(values[i]);
}

inline void take_logarithms(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = log_of(values[i]);
}

}  // namespace tabbyboost::TABBYBOOST_ISA
