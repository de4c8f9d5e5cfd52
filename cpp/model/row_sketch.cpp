#include "model/row_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/radix_sort.h"

namespace tabbyboost {
namespace {

// Each counter mixes several rows, so that no single row can be found in a model's file.
constexpr std::size_t kLeastRowsInCounter = 8;
constexpr std::size_t kMostCounters = 1024;

// Two tables share rows if the estimate of their common rows is above one in so many of the new
// table's rows, and also so many deviations above what unrelated tables would give.
constexpr double kRowsPerSharedRow = 10;
constexpr double kLeastDeviations = 3;

/// The sketch that fewer counters would have given. Sizes are powers of two.
RowSketch shrink_sketch(const RowSketch& sketch, std::size_t size) {
  std::vector<std::uint32_t> sums(size);  // Unsigned, so that a forged file cannot overflow them.
  for (std::size_t index = 0; index < sketch.size(); ++index) {
    sums[index % size] += static_cast<std::uint32_t>(sketch[index]);
  }
  return {sums.begin(), sums.end()};
}

double dot_product(const RowSketch& a, const RowSketch& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{},
                            std::multiplies<double>{});
}

}  // namespace

RowSketch sketch_rows(std::vector<std::uint64_t> row_hashes, std::optional<std::size_t> all_rows) {
  radix_sort(row_hashes, std::identity{});
  row_hashes.erase(std::unique(row_hashes.begin(), row_hashes.end()), row_hashes.end());
  const std::size_t rows = all_rows.value_or(row_hashes.size());
  RowSketch sketch(
      std::bit_floor(std::clamp<std::size_t>(rows / kLeastRowsInCounter, 1, kMostCounters)));
  for (const std::uint64_t hash : row_hashes) {
    sketch[(hash >> 1) & (sketch.size() - 1)] += (hash & 1) == 0 ? 1 : -1;
  }
  return sketch;
}

RowSketch merge_sketches(const RowSketch& first, const RowSketch& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  RowSketch both = first;
  const std::size_t size = std::min(first.size(), second.size());
  both.resize(first.size() / size * size);
  both.insert(both.end(), second.begin(), second.end());
  return shrink_sketch(both, size);
}

bool shares_rows(const RowSketch& known, const RowSketch& rows) {
  const std::size_t size = std::min(known.size(), rows.size());
  if (size == 0) return false;
  if (known == rows) return true;
  const RowSketch a = shrink_sketch(known, size);
  const RowSketch b = shrink_sketch(rows, size);
  const double count = dot_product(b, b);
  const double deviation = std::sqrt(dot_product(a, a) * count / static_cast<double>(size));
  return dot_product(a, b) > std::max(count / kRowsPerSharedRow, kLeastDeviations * deviation);
}

}  // namespace tabbyboost
