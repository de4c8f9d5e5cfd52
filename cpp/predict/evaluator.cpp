#include "predict/evaluator.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <utility>

#include "predict/block_binner.h"
#include "support/buffer.h"
#include "support/team.h"

namespace tabbyboost {
namespace {

struct BlockSpace {
  BlockBinner binner;
  Buffer<float> run_sums;
  Buffer<double> sums;
};

}  // namespace

Evaluator::Evaluator(Model model)
    : model_(std::move(model)),
      plan_(model_),
      places_(tree_places(model_)),
      leaves_(model_),
      row_plan_(model_, plan_, leaves_) {}

int Evaluator::predict_row(const Cell* cells, bool raw, double* result) const {
  const int findings = row_plan_.score(cells, result);
  if (!raw) apply_link(model_.link, model_.outputs(), result);
  return findings;
}

Forest Evaluator::forest(Range trees, std::size_t trees_before) const {
  const TreePlace first = places_[trees.begin];
  return {trees.size(),
          trees_before,
          leaves_.width(),
          model_.depths.data() + trees.begin,
          plan_.tests.data() + first.split,
          leaves_.leaves(model_, first.leaf),
          leaves_.planes(trees.begin)};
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
    const std::size_t step = leaves_.width() == 1 ? kShuffledRows : kLoadedRows;
    space.run_sums.assign(leaves_.width() * ceil_div(rows.size(), step) * step, 0);
    space.sums.assign(space.run_sums.size(), 0);
    for (std::size_t stage = 0; stage < ends.size(); ++stage) {
      const Range added{stage == 0 ? trees.begin : ends[stage - 1], ends[stage]};
      kernels().apply_forest(forest(added, added.begin - trees.begin), slots, rows.size(),
                             space.run_sums.data(), space.sums.data());
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        double* values = result + (stage * table.rows + row) * row_width;
        for (std::size_t output = 0; output < outputs; ++output) {
          const std::size_t cell = (row - rows.begin) * leaves_.width() + output;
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
