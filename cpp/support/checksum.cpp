#include "support/checksum.h"

#include <array>
#include <cstddef>
#include <cstring>

namespace tabbyboost {
namespace {

constexpr std::size_t kStep = sizeof(std::uint64_t);

/// Entry [n][b] is the remainder of byte b followed by n zero bytes.
constexpr auto kRemainders = [] {
  std::array<std::array<std::uint32_t, 256>, kStep> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1) * 0xedb88320;
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t remainder = 0xffffffff;
  for (; bytes.size() >= kStep; bytes.remove_prefix(kStep)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), kStep);  // NOLINT(bugprone-suspicious-stringview-data-usage)
    word ^= remainder;
    remainder = 0;
    for (std::size_t i = 0; i < kStep; ++i) {
      remainder ^= kRemainders[kStep - 1 - i][(word >> (8 * i)) & 0xff];
    }
  }
  for (const char byte : bytes) {
    remainder =
        (remainder >> 8) ^ kRemainders[0][(remainder ^ static_cast<std::uint8_t>(byte)) & 0xff];
  }
  return ~remainder;
}

}  // namespace tabbyboost
