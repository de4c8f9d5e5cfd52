// Vector types and the few operations that differ between instruction sets.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace tabbyboost::TABBYBOOST_ISA {

#if defined(__AVX512BW__)
inline constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr std::size_t kVectorBytes = 32;
#else
inline constexpr std::size_t kVectorBytes = 16;
#endif

template <class Element, std::size_t Bytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef Element Type __attribute__((vector_size(Bytes)));
};
template <class Element, std::size_t Bytes = kVectorBytes>
using Vector = typename VectorOf<Element, Bytes>::Type;

using Bytes = Vector<std::int8_t>;
using Floats = Vector<float>;

/// Vectors with one lane for each column of a pack. A pack has too few columns to fill an AVX-512
/// register.
inline constexpr std::size_t kColumnLanes = kVectorBytes == 16 ? 4 : 8;
using ColumnInts = Vector<std::int32_t, 4 * kColumnLanes>;
using ColumnFloats = Vector<float, 4 * kColumnLanes>;

template <class Value>
inline Value load(const void* source) {
  Value value;
  __builtin_memcpy(&value, source, sizeof value);
  return value;
}

template <class Value>
inline void store(void* target, Value value) {
  __builtin_memcpy(target, &value, sizeof value);
}

template <class To, class From>
inline To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

/// Forces the compiler to hold a vector in a register at this point. That keeps it from reordering
/// a long chain of operations in a way that runs out of registers.
template <class Value>
inline Value pinned(Value value) {
#if defined(__x86_64__)
  __asm__ volatile("" : "+v"(value));
#endif
  return value;
}

template <class Value>
inline Value least(Value a, Value b) {
  return a < b ? a : b;
}

template <class Value>
inline Value greatest(Value a, Value b) {
  return a > b ? a : b;
}

/// A size that the compiler knows.
template <std::size_t kValue>
struct Constant {
  static constexpr std::size_t kWidth = kValue;
  constexpr operator std::size_t() const { return kValue; }
};

template <std::size_t... Indices>
struct Lanes {};
template <std::size_t Count, std::size_t... Indices>
inline auto count_lanes() {
  if constexpr (Count == 0) {
    return Lanes<Indices...>{};
  } else {
    return count_lanes<Count - 1, Count - 1, Indices...>();
  }
}

template <auto Source, class V, std::size_t... Lane>
inline V shuffle_lanes(V a, V b, Lanes<Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Source(Lane)...);
#else
  return __builtin_shuffle(a, b, V{Source(Lane)...});
#endif
}

/// Lane i of the result is lane `Source(i)` of the integer vectors `a` and `b` laid end to end.
template <auto Source, class V>
inline V shuffle(V a, V b) {
  return shuffle_lanes<Source>(a, b, count_lanes<sizeof(V) / sizeof(a[0])>());
}

template <std::size_t Parity>
constexpr std::size_t alternate_lane(std::size_t lane) {
  return 2 * lane + Parity;
}

template <std::size_t ElementBytes, std::size_t Half>
constexpr std::size_t zipped_lane(std::size_t lane) {
  constexpr std::size_t kPerSection = 16 / ElementBytes;
  const std::size_t within = lane % kPerSection;
  return lane - within + Half * kPerSection / 2 + within / 2 +
         (within % 2) * (kVectorBytes / ElementBytes);
}

/// Interleaves the low or high halves of each 16-byte section of `a` and `b`.
template <class Element, std::size_t Half>
inline Bytes zip(Bytes a, Bytes b) {
  using V = Vector<Element>;
  return bits_as<Bytes>(shuffle<zipped_lane<sizeof(Element), Half>>(bits_as<V>(a), bits_as<V>(b)));
}

/// Takes the even or odd 32-bit lanes of two vectors without crossing 16-byte sections, which is
/// quicker than taking them in order.
template <std::size_t Parity>
constexpr std::size_t unzipped_lane(std::size_t lane) {
  return lane / 4 * 4 + lane % 2 * 2 + Parity + (lane % 4 / 2) * (kVectorBytes / 4);
}

/// Restores the natural order of the 64-bit lanes of a vector that `unzipped_lane` produced.
constexpr std::size_t unzip_undone_lane(std::size_t lane) {
  constexpr std::size_t kSections = kVectorBytes / 16;
  return lane % kSections * 2 + lane / kSections;
}

/// The lanes of four vectors as bytes. Those below 0 become 0; none may be above 127.
inline Bytes narrow_to_bytes(Vector<std::int32_t> a, Vector<std::int32_t> b, Vector<std::int32_t> c,
                             Vector<std::int32_t> d) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  const __m256i mixed =
      _mm256_packus_epi16(_mm256_packs_epi32(bits_as<__m256i>(a), bits_as<__m256i>(b)),
                          _mm256_packs_epi32(bits_as<__m256i>(c), bits_as<__m256i>(d)));
  return bits_as<Bytes>(
      _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
#else
  const Vector<std::int32_t> parts[] = {a, b, c, d};
  std::int32_t wide[kVectorBytes];
  __builtin_memcpy(wide, parts, sizeof wide);
  std::int8_t narrow[kVectorBytes];
  for (std::size_t lane = 0; lane < kVectorBytes; ++lane)
    narrow[lane] = static_cast<std::int8_t>(greatest(wide[lane], 0));
  return load<Bytes>(narrow);
#endif
}

/// How many of 16 ascending numbers are below `value`.
inline std::size_t count_below_in_16(const float* numbers, float value) {
#if defined(__AVX512BW__)
  const unsigned below =
      _mm512_cmp_ps_mask(load<__m512>(numbers), _mm512_set1_ps(value), _CMP_LT_OQ);
  return static_cast<std::size_t>(__builtin_popcount(below));
#elif defined(__AVX2__)
  const auto half = [&](std::size_t first) {
    return bits_as<__m256i>(load<Floats>(numbers + first) < value);
  };
  const auto below =
      static_cast<unsigned>(_mm256_movemask_epi8(_mm256_packs_epi32(half(0), half(8))));
  return static_cast<std::size_t>(__builtin_popcount(below)) / 2;
#else
  const auto part = [&](std::size_t first) { return load<Floats>(numbers + first) < value; };
  const auto sums = part(0) + part(4) + part(8) + part(12);
#ifdef __aarch64__
  return static_cast<std::size_t>(-vaddvq_s32(bits_as<int32x4_t>(sums)));
#else
  return static_cast<std::size_t>(-(sums[0] + sums[1] + sums[2] + sums[3]));
#endif
#endif
}

template <class Words>
inline std::uint64_t or_of_lanes(Words words) {
  using Pair = Vector<std::uint64_t, 16>;
  Pair pair = {words[0], words[1]};
#ifdef __AVX2__
  pair = bits_as<Pair>(_mm256_castsi256_si128(bits_as<__m256i>(words))) |
         bits_as<Pair>(_mm256_extracti128_si256(bits_as<__m256i>(words), 1));
#endif
  return (pair | Pair{pair[1], pair[0]})[0];
}

/// Two adjacent floats, as doubles.
inline Vector<double, 16> widen_pair(const void* pair) {
#ifdef __AVX2__
  return _mm_cvtps_pd(_mm_castpd_ps(_mm_set_sd(load<double>(pair))));  // GCC would convert singly.
#else
  return __builtin_convertvector(load<Vector<float, 8>>(pair), Vector<double, 16>);
#endif
}

#ifdef __AVX512BW__
#define TABBYBOOST_HAS_WORD_LOOKUP
/// Copies the even lanes of 2 * `kVectors` integer vectors to `even`, and the odd lanes to `odd`.
template <std::size_t kVectors, class V>
inline void deinterleave(const V* lanes, V* even, V* odd) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kVectors; ++i) {
    even[i] = shuffle<alternate_lane<0>>(lanes[2 * i], lanes[2 * i + 1]);
    odd[i] = shuffle<alternate_lane<1>>(lanes[2 * i], lanes[2 * i + 1]);
  }
}

/// Each lane of the result is item `index` of an array of 16-bit or 32-bit integers. The array
/// fills `kVectors` vectors, which must be a power of two.
template <std::size_t kVectors, class V>
inline V look_up(const V* items, V index) {
  constexpr bool kIsNarrow = sizeof(index[0]) == 2;
  const auto places = bits_as<__m512i>(index);
  if constexpr (kVectors > 2) {
    constexpr int kHalf = kVectors / 2 * kVectorBytes / sizeof(index[0]);
    const auto first = bits_as<__m512i>(look_up<kVectors / 2>(items, index));
    const auto second = bits_as<__m512i>(look_up<kVectors / 2>(items + kVectors / 2, index));
    const auto half = bits_as<__m512i>(V{} + kHalf);
    return bits_as<V>(
        kIsNarrow ? _mm512_mask_blend_epi16(_mm512_test_epi16_mask(places, half), first, second)
                  : _mm512_mask_blend_epi32(_mm512_test_epi32_mask(places, half), first, second));
  } else {
    const auto first = bits_as<__m512i>(items[0]);
    const auto second = bits_as<__m512i>(items[kVectors - 1]);
    return bits_as<V>(kIsNarrow ? _mm512_permutex2var_epi16(first, places, second)
                                : _mm512_permutex2var_epi32(first, places, second));
  }
}
#endif

#if defined(__AVX2__) || defined(__aarch64__)
#define TABBYBOOST_HAS_BYTE_LOOKUP
/// `items[index % 16]` in each lane, or 0 where the index is negative.
inline Bytes look_up_16(const std::uint8_t* items, Bytes index) {
#if defined(__AVX512BW__)
  const __m512i copies = _mm512_maskz_broadcast_i32x4(0xffff, load<__m128i>(items));
  return bits_as<Bytes>(_mm512_shuffle_epi8(copies, bits_as<__m512i>(index)));
#elif defined(__AVX2__)
  const __m256i copies = _mm256_broadcastsi128_si256(load<__m128i>(items));
  return bits_as<Bytes>(_mm256_shuffle_epi8(copies, bits_as<__m256i>(index)));
#else
  return bits_as<Bytes>(vqtbl1q_u8(vld1q_u8(items), bits_as<uint8x16_t>(index) & 0x8f));
#endif
}

/// `bytes[indices[i]]` in lane i, for indices below 16.
inline Vector<std::uint8_t, 16> shuffle_16(Vector<std::uint8_t, 16> bytes,
                                           const std::uint8_t* indices) {
#ifdef __AVX2__
  return bits_as<decltype(bytes)>(
      _mm_shuffle_epi8(bits_as<__m128i>(bytes), load<__m128i>(indices)));
#else
  return bits_as<decltype(bytes)>(vqtbl1q_u8(bits_as<uint8x16_t>(bytes), vld1q_u8(indices)));
#endif
}
#endif

}  // namespace tabbyboost::TABBYBOOST_ISA
