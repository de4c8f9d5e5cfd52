// Half-open ranges of rows, and the ways of cutting work into them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tabbyboost {

using RowIndex = std::uint32_t;

struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range intersect(Range other) const {
    const std::size_t first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }
};

constexpr std::size_t ceil_div(std::size_t total, std::size_t divisor) {
  return (total + divisor - 1) / divisor;
}

/// Block `index` when `total` items are cut into blocks of `block_size`.
inline Range nth_block(std::size_t index, std::size_t block_size, std::size_t total) {
  return {index * block_size, std::min(total, (index + 1) * block_size)};
}

/// Part `index` when `total` items are cut into `parts` nearly equal parts.
inline Range nth_part(std::size_t index, std::size_t parts, std::size_t total) {
  return {total * index / parts, total * (index + 1) / parts};
}

}  // namespace tabbyboost
