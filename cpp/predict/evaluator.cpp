#include "predict/evaluator.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <utility>

#include "derived/derived_table.h"
#include "support/buffer.h"
#include "support/thread_pool.h"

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
      has_scorers_(model_.has_scorers()),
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

std::size_t Evaluator::useful_threads(std::size_t rows, Range trees, std::size_t wanted) const {
  // Waking a thread costs about as much as this many visits of a row to a tree.
  constexpr std::size_t kVisitsPerThread = 200000;
  constexpr std::size_t kVisitsPerText = 5000;
  const std::size_t visits =
      rows * (trees.size() * model_.outputs() + std::size_t{10} * slot_number(plan_.bytes) +
              (has_scorers_ ? kVisitsPerText : 0));
  const std::size_t useful = std::min(ceil_div(rows, kPredictBlock), visits / kVisitsPerThread);
  return useful <= 1 ? 1 : std::min(useful, thread_count(wanted));
}

template <class Work>
void Evaluator::for_each_block(ThreadPool& pool, const Table& inputs, Range rows, Range trees,
                               GivenStatistics given, const Work& work) const {
  const bool is_complete = inputs.columns.size() == model_.features.size();
  const Table completed = is_complete ? Table{} : with_derived(pool, inputs, model_.features);
  const Table& table = is_complete ? inputs : completed;
  check_columns(table, model_.features);
  if (trees.begin > trees.end || trees.end > model_.depths.size()) {
    throw std::invalid_argument("the model has no such trees");
  }
  std::vector<std::optional<BlockSpace>> spaces(pool.size());
  pool.for_each(
      ceil_div(rows.size(), kPredictBlock), [&](std::size_t index, std::size_t thread_index) {
        std::optional<BlockSpace>& own = spaces[thread_index];
        if (!own) own.emplace(BlockSpace{BlockBinner(model_, plan_, table, given), {}, {}});
        const Range block = nth_block(index, kPredictBlock, rows.size());
        work(block, own->binner.bin({rows.begin + block.begin, rows.begin + block.end}), *own);
      });
}

void Evaluator::predict(const Table& table, const Query& query, double* result) const {
  const Range trees = query.trees.value_or(Range{0, model_.depths.size()});
  ThreadPool::run(useful_threads(table.rows, trees, query.threads),
                  [&](ThreadPool& pool) { predict(pool, table, query, result); });
}

void Evaluator::predict(ThreadPool& pool, const Table& table, const Query& query,
                        double* result) const {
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
  for_each_block(pool, table, {0, table.rows}, trees, query.statistics, predict_block);
}

void Evaluator::find_leaves(ThreadPool& pool, const Table& table, Range rows, Range trees,
                            LeafIndex* result) const {
  for_each_block(pool, table, rows, trees, {},
                 [&](Range block, const std::int8_t* slots, BlockSpace&) {
                   std::array<LeafIndex, kPredictBlock> leaves;
                   for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
                     kernels().find_leaves(plan_.tests.data() + places_[tree].split,
                                           model_.depths[tree], slots, block.size(), leaves.data());
                     std::copy_n(leaves.data(), block.size(),
                                 result + (tree - trees.begin) * rows.size() + block.begin);
                   }
                 });
}

}  // namespace tabbyboost
