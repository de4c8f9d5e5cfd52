#include "predict/leaf_layout.h"

#include <algorithm>
#include <bit>

#include "simd/kernels.h"

namespace tabbyboost {

LeafLayout::LeafLayout(const Model& model) {
  const std::size_t outputs = model.outputs();
  width_ = outputs == 1 ? 1 : (outputs <= 4 ? 4 : ceil_div(outputs, 8) * 8);
  if (width_ > 1) by_leaf_.assign(model.leaf_weights.size() * width_, 0);
  std::size_t first = 0;
  for (const std::size_t depth : model.depths) {
    const std::size_t count = std::size_t{1} << depth;
    const float* leaves = &model.leaf_values[first * outputs];
    if (width_ == 1 && depth <= kMaxShuffleDepth) add_planes(leaves, count);
    for (std::size_t cell = 0; width_ > 1 && cell < count * outputs; ++cell) {
      by_leaf_[(first + (cell & (count - 1))) * width_ + (cell >> depth)] = leaves[cell];
    }
    plane_places_.push_back(planes_.size());
    first += count;
  }
}

void LeafLayout::add_planes(const float* leaves, std::size_t count) {
  const auto bits = [&](std::size_t leaf) { return std::bit_cast<std::uint32_t>(leaves[leaf]); };
  for (std::size_t first = 0; first < count; first += kShuffleLeaves) {
    planes_.resize(planes_.size() + sizeof(float) * kShuffleLeaves);
    std::uint8_t* piece = &planes_[planes_.size() - sizeof(float) * kShuffleLeaves];
    for (std::size_t lane = 0; lane < std::min(count, kShuffleLeaves); ++lane) {
      const std::size_t leaf = first + lane;
      const std::uint32_t change = bits(leaf) ^ (first > 0 ? bits(leaf - kShuffleLeaves) : 0);
      for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
        piece[byte * kShuffleLeaves + lane] = static_cast<std::uint8_t>(change >> (8 * byte));
      }
    }
  }
}

}  // namespace tabbyboost
