#include "fit/auto/clusters.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tabbyboost {
namespace {

/// A random projection to this many dimensions keeps near rows near, and others apart.
constexpr std::size_t kDimensions = 16;
constexpr std::size_t kSampleRowsPerCluster = 32;
constexpr std::size_t kRounds = 3;
constexpr std::size_t kBlockRows = 512;

using Point = std::array<float, kDimensions>;

/// Each numeric column adds its rank, with variance 1, along a direction of its own. Each category
/// adds a direction of its own. A direction's coordinates are 1 or -1, by the bits of a hash.
void project(const BinnedTable& table, RowSelection rows, std::uint64_t seed, Point* points) {
  constexpr float kRankSpan = 3.46F;  // The width of a uniform distribution of variance 1.
  const auto direction = [](std::uint64_t hash) {
    Point signs;
    for (std::size_t axis = 0; axis < kDimensions; ++axis)
      signs[axis] = static_cast<float>(static_cast<int>(hash >> axis & 1) * 2 - 1);
    return signs;
  };
  std::fill_n(points, rows.size(), Point{});
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const BinnedColumn& column = table.columns[index];
    const bool is_categorical = table.features[index].is_categorical;
    const std::uint64_t own = mix_bits(seed + index);
    const float step = is_categorical ? 0 : kRankSpan / static_cast<float>(column.bin_count);
    const Point own_direction = direction(own);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint32_t value = column.value(rows[i]);
      const Point signs = is_categorical ? direction(mix_bits(own + value)) : own_direction;
      const float length = is_categorical ? 1 : static_cast<float>(value) * step - kRankSpan / 2;
      for (std::size_t axis = 0; axis < kDimensions; ++axis)
        points[i][axis] += length * signs[axis];
    }
  }
}

/// Writes the position of the centre that is nearest to each point.
void assign(std::span<const Point> points, std::span<const Point> centres,
            std::uint32_t* clusters) {
  // With the centres laid out by axis, the loop over them is vectorised.
  std::vector<float> by_axis(kDimensions * centres.size());
  for (std::size_t index = 0; index < by_axis.size(); ++index)
    by_axis[index] = centres[index % centres.size()][index / centres.size()];
  std::vector<float> distances(centres.size());
  for (const Point& point : points) {
    for (std::size_t centre = 0; centre < centres.size(); ++centre) {
      float distance = 0;
      for (std::size_t axis = 0; axis < kDimensions; ++axis) {
        const float offset = by_axis[axis * centres.size() + centre] - point[axis];
        distance += offset * offset;
      }
      distances[centre] = distance;
    }
    *clusters++ =
        static_cast<std::uint32_t>(std::ranges::min_element(distances) - distances.begin());
  }
}

/// Random rows of all the workers. Each fills in its own places, and the sum has them all.
std::vector<Point> sample_points(const BinnedTable& table, std::size_t size, std::uint64_t seed,
                                 Random random) {
  const Range places = nth_part(table.workers.rank(), table.workers.size(), size);
  std::vector<RowIndex> rows(places.size());
  for (RowIndex& row : rows) row = static_cast<RowIndex>(random.below(table.training_rows));
  std::vector<Point> sample(size);
  project(table, {{0, rows.size()}, rows.data()}, seed, sample.data() + places.begin);
  table.workers.add_up(std::span(sample.front().data(), size * kDimensions));
  return sample;
}

std::vector<Point> find_centres(std::span<const Point> sample, std::size_t count) {
  std::vector<Point> centres(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<std::uint32_t> clusters(sample.size());
  for (std::size_t round = 0; round < kRounds; ++round) {
    assign(sample, centres, clusters.data());
    std::vector<float> members(count);
    for (std::size_t i = 0; i < sample.size(); ++i) {
      Point& mean = centres[clusters[i]];
      const float share = 1 / ++members[clusters[i]];
      for (std::size_t axis = 0; axis < kDimensions; ++axis)
        mean[axis] += share * (sample[i][axis] - mean[axis]);
    }
  }
  return centres;
}

}  // namespace

std::vector<std::uint32_t> find_clusters(ThreadPool& pool, const BinnedTable& table,
                                         std::size_t count, Random random) {
  const std::uint64_t seed = random.next();
  const std::vector<Point> centres =
      find_centres(sample_points(table, kSampleRowsPerCluster * count, seed, random), count);
  std::vector<std::uint32_t> clusters(table.training_rows);
  pool.for_each(ceil_div(clusters.size(), kBlockRows), [&](std::size_t block, std::size_t) {
    const Range rows = nth_block(block, kBlockRows, clusters.size());
    std::vector<Point> points(rows.size());
    project(table, {rows}, seed, points.data());
    assign(points, centres, &clusters[rows.begin]);
  });
  return clusters;
}

}  // namespace tabbyboost
