// Bagging, row sampling and the rounding of derivatives, each over one block of rows.
#pragma once

#include "simd/kernels.h"
#include "simd/math_kernels.h"

namespace tabbyboost::TABBYBOOST_ISA {

inline constexpr std::size_t kSumLanes = 16;

/// The sum of `term(i)` over i below `count`, in an order that no vector width changes.
template <class Term>
inline float sum_of(std::size_t count, const Term& term) {
  constexpr std::size_t kChunk = 16 * kSumLanes;
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  Floats sums[kSumLanes / kLanes] = {};
  for (std::size_t first = 0; first < count; first += kChunk) {
    float terms[kChunk];
    std::size_t size = least(kChunk, count - first);
    for (std::size_t i = 0; i < size; ++i) terms[i] = term(first + i);
    while (size % kSumLanes != 0) terms[size++] = 0;
    for (std::size_t i = 0; i < size; i += kSumLanes) {
      for (std::size_t part = 0; part < kSumLanes / kLanes; ++part) {
        sums[part] += load<Floats>(terms + i + part * kLanes);
      }
    }
  }
  float total = 0;
  for (std::size_t lane = 0; lane < kSumLanes; ++lane) total += sums[lane / kLanes][lane % kLanes];
  return total;
}

inline Magnitudes sum_magnitudes(const Derivative* derivatives, std::size_t count) {
  // Gradients and hessians alternate in memory, so even lanes sum gradients and odd lanes hessians.
  constexpr std::size_t kLanes = kVectorBytes / sizeof(float);
  constexpr std::size_t kStep = kSumLanes / 2;
  Floats absolute[kSumLanes / kLanes] = {};
  Floats squared[kSumLanes / kLanes] = {};
  const auto add = [&](const Derivative* step) {
    for (std::size_t part = 0; part < kSumLanes / kLanes; ++part) {
      const auto bits = load<Vector<std::int32_t>>(step + part * kLanes / 2) & 0x7fffffff;
      absolute[part] += bits_as<Floats>(bits);
      squared[part] += bits_as<Floats>(bits) * bits_as<Floats>(bits);
    }
  };
  std::size_t row = 0;
  for (; row + kStep <= count; row += kStep) add(derivatives + row);
  Derivative rest[kStep] = {};
  for (std::size_t i = 0; row + i < count; ++i) rest[i] = derivatives[row + i];
  add(rest);

  Magnitudes total = {};
  for (std::size_t lane = 0; lane < kSumLanes; lane += 2) {
    total.absolute += absolute[lane / kLanes][lane % kLanes];
    total.squared += squared[lane / kLanes][lane % kLanes];
    total.hessian += absolute[lane / kLanes][lane % kLanes + 1];
  }
  return total;
}

/// Adds |gradient| + `hessian_share` * hessian to each row's importance for sampling.
inline void add_importance(const Derivative* __restrict derivatives, std::size_t count,
                           float hessian_share, float* __restrict importance) {
  for (std::size_t i = 0; i < count; ++i) {
    importance[i] +=
        __builtin_fabsf(derivatives[i].gradient) + hessian_share * derivatives[i].hessian;
  }
}

/// Draws the weights of the Bayesian bootstrap: (-ln u)^temperature for a uniform u.
inline void draw_bayesian_weights(std::uint64_t seed, std::size_t count, float temperature,
                                  float* weights) {
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
    weights[std::size_t{i}] = -log_of(random_uniform(seed, i));
  }
  if (temperature == 1) return;
  for (std::size_t i = 0; i < count; ++i) weights[i] = exp_of(temperature * log_of(weights[i]));
}

/// Minimal variance sampling (Ibragimov and Gusev, 2019). Replaces each row's importance by its
/// probability of being drawn. That is its weighted importance over a threshold, capped at 1, with
/// the threshold set so that the probabilities average `rate`.
inline void importance_to_probabilities(float* __restrict importance,
                                        const float* __restrict weights, std::size_t count,
                                        float rate) {
  constexpr int kRefinements = 3;
  constexpr float kTiny = 1e-30F;
  for (std::size_t i = 0; i < count; ++i) importance[i] = importance[i] * weights[i] + kTiny;
  const float wanted = rate * static_cast<float>(count);
  float threshold = sum_of(count, [&](std::size_t i) { return importance[i]; }) / wanted;
  for (int refinement = 0; refinement < kRefinements; ++refinement) {
    std::int32_t certain = 0;
    for (std::size_t i = 0; i < count; ++i) certain += importance[i] > threshold;
    const float rest =
        sum_of(count, [&](std::size_t i) { return importance[i] > threshold ? 0 : importance[i]; });
    const float still_wanted = wanted - static_cast<float>(certain);
    if (still_wanted <= 0 || rest <= 0) break;
    threshold = rest / still_wanted;
  }
  const float scale = 1 / threshold;
  for (std::size_t i = 0; i < count; ++i) importance[i] = least(importance[i] * scale, 1.0F);
}

/// Draws each row with its probability, lists the drawn rows, and returns their number. Their
/// weights are divided by their probabilities and moved to the front of `weights`. A row of weight
/// zero is never drawn.
inline std::size_t draw_rows(std::uint64_t seed, const float* __restrict probabilities,
                             std::size_t count, float* __restrict weights,
                             std::uint16_t* __restrict drawn) {
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
    const float probability = probabilities[std::size_t{i}];
    const float weight = weights[std::size_t{i}] / greatest(probability, 0x1p-24F);
    weights[std::size_t{i}] = random_uniform(seed, i) < probability ? weight : 0;
  }
  std::size_t size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    drawn[size] = static_cast<std::uint16_t>(i);
    size += load<std::uint32_t>(weights + i) != 0;
  }
  for (std::size_t i = 0; i < size; ++i) weights[i] = weights[drawn[i]];
  return size;
}

/// Scales derivatives and rounds them at random, up or down, so that their sums have no bias.
inline void quantize(std::uint64_t seed, const Derivative* __restrict derivatives,
                     std::size_t count, Derivative scale, PackedSum* __restrict packed) {
  const auto round = [](float value, std::uint32_t dither) {
    const float raised = value + static_cast<float>(static_cast<std::int32_t>(dither)) * 0x1p-16F;
    const auto truncated = static_cast<std::int32_t>(raised);
    return static_cast<std::uint32_t>(truncated - (static_cast<float>(truncated) > raised));
  };
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
    const std::uint32_t dither = random_bits(seed, i);
    const Derivative& derivative = derivatives[std::size_t{i}];
    const PackedSum gradient = round(derivative.gradient * scale.gradient, dither >> 16);
    packed[std::size_t{i}] =
        gradient << 32 | round(derivative.hessian * scale.hessian, dither & 0xffff);
  }
}

}  // namespace tabbyboost::TABBYBOOST_ISA
