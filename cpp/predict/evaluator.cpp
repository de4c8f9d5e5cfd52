#include "predict/evaluator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <stdexcept>
#include <utility>

#include "predict/block_binner.h"
#include "support/buffer.h"
#include "support/team.h"

namespace tabbyboost {
namespace {

/// The shallow trees' leaves in the form that simd/forest_kernels.h describes.
void make_planes(const Model& model, std::vector<std::uint8_t>& planes,
                 std::vector<std::size_t>& places) {
  const float* leaves = model.leaf_values.data();
  for (const std::size_t depth : model.depths) {
    places.push_back(planes.size());
    const std::size_t count = std::size_t{1} << depth;
    for (std::size_t output = 0; output < model.outputs(); ++output, leaves += count) {
      if (depth > kMaxShuffleDepth) continue;
      const auto bits = [&](std::size_t leaf) {
        return std::bit_cast<std::uint32_t>(leaves[leaf]);
      };
      for (std::size_t first = 0; first < count; first += kShuffleLeaves) {
        const std::size_t piece = planes.size();
        planes.resize(piece + sizeof(float) * kShuffleLeaves);
        for (std::size_t lane = 0; lane < std::min(count, kShuffleLeaves); ++lane) {
          const std::size_t leaf = first + lane;
          const std::uint32_t change = bits(leaf) ^ (first > 0 ? bits(leaf - kShuffleLeaves) : 0);
          for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
            planes[piece + byte * kShuffleLeaves + lane] =
                static_cast<std::uint8_t>(change >> (8 * byte));
          }
        }
      }
    }
  }
  places.push_back(planes.size());
}

struct BlockSpace {
  BlockBinner binner;
  Buffer<float> run_sums;
  Buffer<double> sums;
};

}  // namespace

Evaluator::Evaluator(Model model)
    : model_(std::move(model)), plan_(model_), places_(tree_places(model_)) {
  make_planes(model_, planes_, plane_places_);
}

Forest Evaluator::forest(Range trees, std::size_t trees_before) const {
  const TreePlace first = places_[trees.begin];
  return {trees.size(),
          trees_before,
          model_.outputs(),
          model_.depths.data() + trees.begin,
          plan_.tests.data() + first.split,
          model_.leaf_values.data() + first.leaf * model_.outputs(),
          planes_.data() + plane_places_[trees.begin]};
}

template <class Work>
void Evaluator::for_each_block(const Table& table, Range trees, std::size_t threads,
                               const Work& work) const {
  check_columns(table, model_.features);
  if (trees.begin > trees.end || trees.end > model_.depths.size()) {
    throw std::invalid_argument("the model has no such trees");
  }
  // Waking a thread costs about as much as this many visits of a row to a tree.
  constexpr std::size_t kVisitsPerThread = 200000;
  const std::size_t blocks = ceil_div(table.rows, kPredictBlock);
  const std::size_t visits =
      table.rows * (trees.size() * model_.outputs() + 10 * (plan_.bytes / kPredictBlock));
  const std::size_t useful = std::min(blocks, visits / kVisitsPerThread);
  threads = useful <= 1 ? 1 : std::min(useful, threads == 0 ? default_thread_count() : threads);

  std::vector<std::optional<BlockSpace>> spaces(threads);
  Team::run(threads, [&](Team& team) {
    team.for_each(blocks, [&](std::size_t block, std::size_t member) {
      std::optional<BlockSpace>& own = spaces[member];
      if (!own) own.emplace(BlockSpace{BlockBinner(model_, plan_, table), {}, {}});
      const Range rows = nth_block(block, kPredictBlock, table.rows);
      work(rows, own->binner.bin(rows), *own);
    });
  });
}

void Evaluator::predict(const Table& table, const Query& query, double* result) const {
  const std::size_t outputs = model_.outputs();
  const std::size_t row_width = width(query.raw);
  const Range trees = query.trees.value_or(Range{0, model_.depths.size()});
  const std::span ends = query.stage_ends.empty() ? std::span(&trees.end, 1) : query.stage_ends;
  if (!std::ranges::is_sorted(ends) || !trees.contains({ends.front(), ends.back()})) {
    throw std::invalid_argument("the stages are not among the trees");
  }
  const auto predict_block = [&](Range rows, const std::int8_t* slots, BlockSpace& space) {
    space.run_sums.assign(outputs * kPredictBlock, 0);
    space.sums.assign(outputs * kPredictBlock, 0);
    for (std::size_t stage = 0; stage < ends.size(); ++stage) {
      const Range added{stage == 0 ? trees.begin : ends[stage - 1], ends[stage]};
      kernels().apply_forest(forest(added, added.begin - trees.begin), slots, rows.size(),
                             space.run_sums.data(), space.sums.data());
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        double* values = result + (stage * table.rows + row) * row_width;
        for (std::size_t output = 0; output < outputs; ++output) {
          const std::size_t cell = output * kPredictBlock + row - rows.begin;
          values[output] = (trees.begin == 0 ? model_.bias[output] : 0) +
                           model_.scale * (space.sums[cell] + space.run_sums[cell]);
          if (query.baseline != nullptr) values[output] += query.baseline[row * outputs + output];
        }
        if (!query.raw) apply_link(model_.link, outputs, values);
      }
    }
  };
  for_each_block(table, trees, query.threads, predict_block);
}

void Evaluator::find_leaves(const Table& table, Range trees, std::size_t threads,
                            std::uint32_t* result) const {
  for_each_block(table, trees, threads, [&](Range rows, const std::int8_t* slots, BlockSpace&) {
    // A few trees at a time, so that each row's leaves are written a cache line at a time.
    constexpr std::size_t kTrees = 16;
    std::array<std::array<LeafIndex, kPredictBlock>, kTrees> leaves;
    for (std::size_t group = 0; group < ceil_div(trees.size(), kTrees); ++group) {
      const Range part = nth_block(group, kTrees, trees.size());
      for (std::size_t i = 0; i < part.size(); ++i) {
        tree_leaves(trees.begin + part.begin + i, slots, rows.size(), leaves[i].data());
      }
      for (std::size_t row = 0; row < rows.size(); ++row) {
        std::uint32_t* own = result + (rows.begin + row) * trees.size() + part.begin;
        for (std::size_t i = 0; i < part.size(); ++i) own[i] = leaves[i][row];
      }
    }
  });
}

void Evaluator::tree_leaves(std::size_t tree, const std::int8_t* slots, std::size_t count,
                            LeafIndex* leaves) const {
  kernels().find_leaves(plan_.tests.data() + places_[tree].split, model_.depths[tree], slots, count,
                        leaves);
}

}  // namespace tabbyboost
