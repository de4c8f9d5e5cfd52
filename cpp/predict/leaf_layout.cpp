#include "predict/leaf_layout.h"

#include <algorithm>
#include <array>
#include <bit>

#include "simd/kernels.h"

namespace tabbyboost {

LeafLayout::LeafLayout(const Model& model) {
  const std::size_t outputs = model.outputs();
  width_ = outputs == 1 ? 1 : (outputs <= 4 ? 4 : ceil_div(outputs, 8) * 8);
  if (width_ > 1) by_leaf_.assign(model.leaf_weights.size() * width_, 0);
  const bool has_planes = width_ == 1 && kernels().reads_planes;
  std::size_t first = 0;
  for (const std::size_t depth : model.depths) {
    const std::size_t count = std::size_t{1} << depth;
    const float* leaves = &model.leaf_values[first * outputs];
    if (has_planes && depth <= kMaxShuffleDepth) add_planes(leaves, count);
    for (std::size_t cell = 0; width_ > 1 && cell < count * outputs; ++cell) {
      by_leaf_[(first + (cell & (count - 1))) * width_ + (cell >> depth)] = leaves[cell];
    }
    plane_places_.push_back(planes_.size());
    first += count;
  }
}

void LeafLayout::add_planes(const float* leaves, std::size_t count) {
  std::array<std::uint32_t, std::size_t{1} << kMaxShuffleDepth> bits;
  const std::size_t piece_size = std::min(count, kShuffleLeaves);
  const std::size_t flipped = count - piece_size;  // A piece's bits are those of failed tests.
  for (std::size_t leaf = 0; leaf < count; ++leaf)
    bits[leaf ^ flipped] = std::bit_cast<std::uint32_t>(leaves[leaf]);
  for (std::size_t bit = kShuffleLeaves; bit < count; bit *= 2) {
    for (std::size_t leaf = bit; leaf < count; leaf = (leaf + 1) | bit)
      bits[leaf] ^= bits[leaf ^ bit];
  }
  const std::size_t first = planes_.size();
  planes_.resize(first + sizeof(float) * std::max(count, kShuffleLeaves));
  for (std::size_t leaf = 0; leaf < count; leaf += kShuffleLeaves) {
    std::uint8_t* plane = &planes_[first + leaf * sizeof(float)];
    for (std::size_t byte = 0; byte < sizeof(float); ++byte, plane += kShuffleLeaves) {
      for (std::size_t lane = 0; lane < piece_size; ++lane)
        plane[lane] = static_cast<std::uint8_t>(bits[leaf + lane] >> 8 * byte);
    }
  }
}

}  // namespace tabbyboost
