// Ascending borders, laid out for the kernels that find a value's bin.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simd/kernels.h"

namespace tabbyboost {

class BorderSearch {
 public:
  BorderSearch(std::span<const double> borders, std::uint16_t missing_bin);

  BorderLookup lookup() const {
    return {borders_.data(), borders_.size() - 1, rounded_.empty() ? nullptr : rounded_.data(),
            missing_bin_};
  }

 private:
  std::vector<double> borders_;
  std::vector<float> rounded_;
  std::uint16_t missing_bin_;
};

}  // namespace tabbyboost
