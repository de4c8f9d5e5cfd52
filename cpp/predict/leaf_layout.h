// A model's leaves, arranged for the kernels of simd/forest_kernels.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/model.h"
#include "support/buffer.h"

namespace tabbyboost {

class LeafLayout {
 public:
  explicit LeafLayout(const Model& model);

  /// The outputs, padded to whole vectors if there are several.
  std::size_t width() const { return width_; }
  /// The leaves from this one on: by leaf, then output.
  const float* leaves(const Model& model, std::size_t first) const {
    return (width_ == 1 ? model.leaf_values.data() : by_leaf_.data()) + first * width_;
  }
  const std::uint8_t* planes(std::size_t tree) const {
    return planes_.data() + plane_places_[tree];
  }

 private:
  void add_planes(const float* leaves, std::size_t count);

  std::size_t width_;
  Buffer<float> by_leaf_;
  std::vector<std::uint8_t> planes_;
  std::vector<std::size_t> plane_places_ = {0};
};

}  // namespace tabbyboost
