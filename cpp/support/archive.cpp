#include "support/archive.h"

#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "support/checksum.h"
#include "support/text.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kLengthPlace = 8 + sizeof(std::uint32_t);
constexpr std::size_t kHeaderBytes = kLengthPlace + sizeof(std::uint64_t);
constexpr std::size_t kChecksumBytes = sizeof(std::uint32_t);

}  // namespace

void FileKind::damaged(const std::string& how) const {
  throw std::invalid_argument(std::string("the ") + noun + " is damaged: " + how);
}

Writer::Writer(const FileKind& kind) : bytes_(kind.magic) {
  (*this)(kind.version, std::uint64_t{0});
}

void Writer::varint(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes_ += static_cast<char>(number | 0x80);
  bytes_ += static_cast<char>(number);
}

void Writer::ascending(const std::vector<std::uint64_t>& keys) {
  varint(keys.size());
  std::vector<std::uint64_t> steps(keys.size());
  std::adjacent_difference(keys.begin(), keys.end(), steps.begin());
  const std::uint64_t all_bits =
      std::reduce(steps.begin(), steps.end(), std::uint64_t{1}, std::bit_or{});
  const auto width = static_cast<std::uint8_t>((std::bit_width(all_bits) + 7) / 8);
  write(width);
  for (const std::uint64_t& step : steps)
    bytes_.append(reinterpret_cast<const char*>(&step), width);
}

std::string Writer::finish() && {
  const std::uint64_t length = bytes_.size() + kChecksumBytes;
  std::memcpy(&bytes_[kLengthPlace], &length, sizeof length);
  write(crc32(bytes_));
  return std::move(bytes_);
}

Reader::Reader(const FileKind& kind, std::string_view file) : kind_(kind) {
  if (!file.starts_with(kind.magic) || file.size() < kHeaderBytes + kChecksumBytes) {
    throw std::invalid_argument(std::string("this is not a tabbyboost ") + kind.noun +
                                ", or its start is damaged");
  }
  const std::string_view checked = file.substr(0, file.size() - kChecksumBytes);
  rest_ = checked.substr(kind.magic.size());
  std::uint64_t length = 0;
  (*this)(version_, length);
  if (length != file.size()) {
    kind.damaged("it has " + std::to_string(file.size()) + " bytes instead of " +
                 std::to_string(length));
  }
  if (load_word<std::uint32_t>(&file[checked.size()]) != crc32(checked)) {
    kind.damaged("its checksum does not match");
  }
  if (version_ > kind.version) {
    throw std::invalid_argument(std::string("the ") + kind.noun + " has format version " +
                                std::to_string(version_) +
                                ", but this tabbyboost reads up to version " +
                                std::to_string(kind.version) + "; upgrade tabbyboost");
  }
  if (version_ < kind.oldest_version) {
    throw std::invalid_argument(
        std::string("the ") + kind.noun + " has format version " + std::to_string(version_) +
        ", but the oldest that this tabbyboost reads is " + std::to_string(kind.oldest_version));
  }
}

Reader Reader::take_part(std::size_t size) {
  Reader part = *this;
  part.rest_ = take(size);
  return part;
}

void Reader::fail() const { kind_.damaged("its fields do not fit its length"); }

void Reader::finish() const {
  if (!rest_.empty()) fail();
}

std::string_view Reader::take(std::size_t size) {
  if (size > rest_.size()) fail();
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::uint64_t Reader::varint() {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(take(1)[0]);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  fail();
}

std::size_t Reader::count(std::size_t element_bytes) {
  const std::uint64_t number = varint();
  if (number > rest_.size() / element_bytes) fail();
  return number;
}

void Reader::ascending(std::vector<std::uint64_t>& keys) {
  const std::size_t size = count(1);
  std::uint8_t width = 0;
  read(width);
  if (width < 1 || width > 8) fail();
  std::string_view steps = take(size * width);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * width);
  keys.resize(size);
  std::uint64_t previous = 0;
  for (std::uint64_t& key : keys) {
    // Loading eight bytes and masking them is quicker than copying `width`, except near the end,
    // where there are not eight left.
    std::uint64_t step = 0;
    if (steps.size() >= sizeof step) {
      step = load_word<std::uint64_t>(steps.data()) & mask;
    } else {
      std::memcpy(&step, steps.data(), width);
    }
    key = previous += step;
    steps.remove_prefix(width);
  }
}

}  // namespace tabbyboost
