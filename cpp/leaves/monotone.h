// Makes a tree's leaf values rise or fall with some of its splits.
#pragma once

#include <cstdint>
#include <span>

#include "simd/kernels.h"

namespace tabbyboost {

/// `directions` has 1 for each split whose right side must be no lower than its left, whatever the
/// other splits say, -1 for the reverse, and 0 elsewhere. Leaves that break a rule are pooled, and
/// get their mean by hessian, until none does.
void make_monotone(std::span<const std::int8_t> directions, std::span<const DerivativeSum> sums,
                   std::span<double> values);

}  // namespace tabbyboost
