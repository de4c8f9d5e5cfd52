#include "data/border_search.h"

#include <algorithm>
#include <cmath>

namespace tabbyboost {

BorderSearch::BorderSearch(std::span<const double> borders, std::uint16_t missing_bin)
    : borders_(borders.begin(), borders.end()), missing_bin_(missing_bin) {
  borders_.push_back(HUGE_VAL);
  const std::size_t runs = borders.size() / kBorderRun + 1;
  if (runs > kBorderRun) return;
  rounded_.assign((runs + 1) * kBorderRun, HUGE_VALF);
  std::ranges::transform(borders, &rounded_[kBorderRun],
                         [](double border) { return static_cast<float>(border); });
  for (std::size_t run = 0; run < runs; ++run) rounded_[run] = rounded_[(run + 2) * kBorderRun - 1];
}

}  // namespace tabbyboost
