#include "data/city_hash.h"

#include <bit>
#include <utility>

#include "support/text.h"

namespace tabbyboost {
namespace {

/// The algorithm has a formula for each range of lengths.
class CityHasher {
 public:
  explicit CityHasher(std::string_view text) : text_(text), size_(text.size()) {}

  std::uint64_t hash() const {
    if (size_ <= 8) return of_few_bytes();
    if (size_ <= 16)
      return join(word(0), std::rotr(last(8) + size_, static_cast<int>(size_))) ^ last(8);
    return size_ <= 32 ? of_two_pairs() : size_ <= 64 ? of_two_halves() : of_blocks();
  }

 private:
  using Word = std::uint64_t;
  using Pair = std::pair<Word, Word>;
  static constexpr Word kPrimes[] = {0xc3a5c85c97cb3127, 0xb492b66fbe98f273, 0x9ae16a3b2f90404f,
                                     0xc949d7c7509e6557};

  static Word fold(Word value) { return value ^ (value >> 47); }
  static Word join(Word low, Word high) {
    constexpr Word kFactor = 0x9ddfea08eb382d69;
    return fold((high ^ fold((low ^ high) * kFactor)) * kFactor) * kFactor;
  }
  Word word(std::size_t place) const { return load_word<Word>(&text_[place]); }
  Word last(std::size_t distance) const { return word(size_ - distance); }

  Word of_few_bytes() const {
    const auto half = [&](std::size_t place) -> Word {
      return load_word<std::uint32_t>(&text_[place]);
    };
    const auto byte = [&](std::size_t place) -> Word {
      return static_cast<std::uint8_t>(text_[place]);
    };
    if (size_ >= 4) return join(size_ + (half(0) << 3), half(size_ - 4));
    if (size_ == 0) return kPrimes[2];
    return fold((byte(0) + (byte(size_ / 2) << 8)) * kPrimes[2] ^
                (size_ + (byte(size_ - 1) << 2)) * kPrimes[3]) *
           kPrimes[2];
  }

  Word of_two_pairs() const {
    const Word head = word(0) * kPrimes[1];
    const Word tail = last(8) * kPrimes[2];
    return join(std::rotr(head - word(8), 43) + std::rotr(tail, 30) + last(16) * kPrimes[0],
                head + std::rotr(word(8) ^ kPrimes[3], 20) - tail + size_);
  }

  Word of_two_halves() const {
    const auto mix_half = [&](Word start, std::size_t place) {
      const Word middle = start + word(place + 8);
      const Word end = middle + word(place + 16);
      return Pair{end + word(place + 24), std::rotr(start + word(place + 24), 52) +
                                              std::rotr(start, 37) + std::rotr(middle, 7) +
                                              std::rotr(end, 31)};
    };
    const Pair front = mix_half(word(0) + (size_ + last(16)) * kPrimes[0], 0);
    const Pair back = mix_half(word(16) + last(32), size_ - 32);
    const Word mixed =
        fold((front.first + back.second) * kPrimes[2] + (back.first + front.second) * kPrimes[0]);
    return fold(mixed * kPrimes[0] + front.second) * kPrimes[2];
  }

  Pair mix_four_words(std::size_t place, Word first_seed, Word second_seed) const {
    const Word start = first_seed + word(place);
    const Word end = start + word(place + 8) + word(place + 16);
    const Word turned = std::rotr(second_seed + start + word(place + 24), 21);
    return {end + word(place + 24), turned + std::rotr(end, 44) + start};
  }

  Word of_blocks() const {
    constexpr std::size_t kBlock = 64;
    Word y = last(16) ^ kPrimes[1];
    Pair front = mix_four_words(size_ - kBlock, size_, y);
    Pair back = mix_four_words(size_ - kBlock / 2, size_ * kPrimes[1], kPrimes[0]);
    Word z = (last(56) ^ kPrimes[0]) + fold(front.second) * kPrimes[1];
    Word x = std::rotr(z + word(0), 39) * kPrimes[1];
    y = std::rotr(y, 33) * kPrimes[1];
    for (std::size_t place = 0; place + kBlock < size_; place += kBlock) {
      x = (std::rotr(x + y + front.first + word(place + 16), 37) * kPrimes[1]) ^ back.second;
      y = (std::rotr(y + front.second + word(place + 48), 42) * kPrimes[1]) ^ front.first;
      z = std::rotr(z ^ back.first, 33);
      front = mix_four_words(place, front.second * kPrimes[1], x + back.first);
      back = mix_four_words(place + kBlock / 2, z + back.second, y);
      std::swap(z, x);
    }
    return join(join(front.first, back.first) + fold(y) * kPrimes[1] + z,
                join(front.second, back.second) + x);
  }

  std::string_view text_;
  std::size_t size_;
};

}  // namespace

std::uint64_t city_hash(std::string_view text) { return CityHasher(text).hash(); }

}  // namespace tabbyboost
