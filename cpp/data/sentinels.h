// Finds codes such as -99999 at the ends of a numeric column. They are often too rare for bins of
// equal weight to set them apart, and even too rare for a sample of the rows to meet them.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "simd/kernels.h"

namespace tabbyboost {

/// A column is read this many rows at a time, which stay in the fastest cache.
inline constexpr std::size_t kTileRows = 1024;

/// The few outermost values at each end of the ascending `values`, twice each if they repeat. The
/// extremes of a whole column are those of its parts' extremes.
std::vector<double> extremes_of(std::span<const double> values);

/// The borders that set sentinels apart and that the ascending `borders` lack. They number at most
/// half of `border_count`.
std::vector<double> sentinel_borders(std::span<const double> extremes,
                                     std::span<const double> borders, std::size_t border_count);

/// Finds a column's extremes while its rows are read. A sample rules out nearly all values.
class ExtremeWatch {
 public:
  /// Takes the ascending values of some of the rows.
  void start(std::span<const double> sample);
  /// Must then be given each row once, in tiles that come in any order and on any thread.
  void add(std::span<const double> tile);
  std::vector<double> extremes();

 private:
  Fence fence_ = {};
  std::vector<double> found_;
  std::mutex mutex_;
};

}  // namespace tabbyboost
