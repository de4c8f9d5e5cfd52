#include "support/checksum.h"

#include <array>
#include <cstddef>

namespace tabbyboost {
namespace {

constexpr std::size_t kStep = 16;

/// Entry [n][b] is the remainder of byte b followed by n zero bytes.
constexpr auto kRemainders = [] {
  std::array<std::array<std::uint32_t, 256>, kStep> remainders{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& of_length : remainders) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1) * 0xedb88320;
      of_length[byte] = remainder;
    }
  }
  return remainders;
}();

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t remainder = 0xffffffff;
  for (; bytes.size() >= kStep; bytes.remove_prefix(kStep)) {
    // Only the first four bytes wait for the step before.
    std::uint32_t next = 0;
    for (std::size_t i = kStep; i-- > 0;) {
      const std::uint32_t carried = i < 4 ? remainder >> 8 * i : 0;
      next ^= kRemainders[kStep - 1 - i][(static_cast<std::uint8_t>(bytes[i]) ^ carried) & 0xff];
    }
    remainder = next;
  }
  for (const char byte : bytes) {
    remainder =
        (remainder >> 8) ^ kRemainders[0][(remainder ^ static_cast<std::uint8_t>(byte)) & 0xff];
  }
  return ~remainder;
}

}  // namespace tabbyboost
