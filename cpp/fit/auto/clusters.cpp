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

/// A direction's coordinates are 1 or -1, by the bits of a hash.
Point direction(std::uint64_t hash) {
  Point signs;
  for (std::size_t axis = 0; axis < kDimensions; ++axis)
    signs[axis] = static_cast<float>(static_cast<int>(hash >> axis & 1) * 2 - 1);
  return signs;
}

void move_along(const Point& signs, float length, Point& point) {
  for (std::size_t axis = 0; axis < kDimensions; ++axis) point[axis] += length * signs[axis];
}

/// Each numeric column adds its rank, with variance 1, along a direction of its own. Each category
/// adds a direction of its own, as does each column of a sparse row's stored values.
class Projector {
 public:
  Projector(const BinnedTable& table, std::uint64_t seed) : table_(table), seed_(seed) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      const BinnedColumn& column = table.columns[index];
      if (!column.is_sparse()) {
        dense_.push_back(index);
        continue;
      }
      sparse_parts_.resize(table.rows);
      const Point signs = direction(mix_bits(seed + index));
      for (const RowIndex row : column.stored_rows) move_along(signs, 1, sparse_parts_[row]);
    }
  }

  void project(RowSelection rows, Point* points) const {
    constexpr float kRankSpan = 3.46F;  // The width of a uniform distribution of variance 1.
    for (std::size_t i = 0; i < rows.size(); ++i)
      points[i] = sparse_parts_.empty() ? Point{} : sparse_parts_[rows[i]];
    for (const std::size_t index : dense_) {
      const BinnedColumn& column = table_.columns[index];
      const bool is_categorical = table_.features[index].is_categorical;
      const std::uint64_t own = mix_bits(seed_ + index);
      const float step = is_categorical ? 0 : kRankSpan / static_cast<float>(column.bin_count);
      const Point own_direction = direction(own);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::uint32_t value = column.value(rows[i]);
        if (is_categorical) move_along(direction(mix_bits(own + value)), 1, points[i]);
        if (!is_categorical)
          move_along(own_direction, static_cast<float>(value) * step - kRankSpan / 2, points[i]);
      }
    }
  }

 private:
  const BinnedTable& table_;
  std::uint64_t seed_;
  std::vector<std::size_t> dense_;
  std::vector<Point> sparse_parts_;
};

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
std::vector<Point> sample_points(const BinnedTable& table, std::size_t size,
                                 const Projector& projector, Random random) {
  const Range places = nth_part(table.workers.rank(), table.workers.size(), size);
  std::vector<RowIndex> rows(places.size());
  for (RowIndex& row : rows) row = static_cast<RowIndex>(random.below(table.training_rows));
  std::vector<Point> sample(size);
  projector.project({{0, rows.size()}, rows.data()}, sample.data() + places.begin);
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
  const Projector projector(table, random.next());
  const std::vector<Point> centres =
      find_centres(sample_points(table, kSampleRowsPerCluster * count, projector, random), count);
  std::vector<std::uint32_t> clusters(table.training_rows);
  pool.for_each(ceil_div(clusters.size(), kBlockRows), [&](std::size_t block, std::size_t) {
    const Range rows = nth_block(block, kBlockRows, clusters.size());
    std::vector<Point> points(rows.size());
    projector.project({rows}, points.data());
    assign(points, centres, &clusters[rows.begin]);
  });
  return clusters;
}

}  // namespace tabbyboost
