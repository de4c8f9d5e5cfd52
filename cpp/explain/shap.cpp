#include "explain/shap.h"

#include <algorithm>

#include "derived/derived_table.h"
#include "explain/tree_game.h"
#include "support/buffer.h"

namespace tabbyboost {
namespace {

constexpr std::size_t kLeavesAtOnce = std::size_t{1} << 24;
constexpr std::size_t kSharesAtOnce = std::size_t{1} << 16;  ///< They stay in a core's cache.

/// The explanations of those leaves of one tree that the present rows are in.
struct TreeShares {
  std::vector<TreeFeature> features;
  std::vector<std::size_t> cells;  ///< Where each share of a leaf goes in a row of the result.
  std::vector<double> expected;
  Buffer<double> shares;
};

class Explainer {
 public:
  Explainer(ThreadPool& pool, const Evaluator& evaluator, bool pairs)
      : pool_(pool),
        evaluator_(evaluator),
        model_(evaluator.model()),
        pairs_(pairs),
        places_(tree_places(model_)),
        side_(model_.inputs().size() + 1),
        output_cells_(pairs ? side_ * side_ : side_),
        spaces_(pool.size()) {}

  void explain(const Table& table, double* result) {
    const std::size_t trees = model_.depths.size();
    // A deep tree has a leaf for nearly every row, so then fewer rows are taken at once.
    const std::size_t deepest = trees == 0 ? 0 : std::ranges::max(model_.depths);
    const std::size_t leaf_cells =
        model_.outputs() * (pairs_ ? 4 * deepest * deepest : 2 * deepest);
    const std::size_t most_rows = std::max<std::size_t>(
        kLeavesAtOnce / std::max({trees, leaf_cells * pool_.size(), std::size_t{1}}), 1);
    for (std::size_t part = 0; part < ceil_div(table.rows, most_rows); ++part) {
      const Range rows = nth_block(part, most_rows, table.rows);
      row_count_ = rows.size();
      leaves_.resize(trees * row_count_);
      evaluator_.find_leaves(pool_, table, rows, {0, trees}, leaves_.data());
      explain_rows(result + rows.begin * model_.outputs() * output_cells_);
    }
  }

 private:
  struct Space {
    TreeGame game;
    std::vector<std::uint32_t> place_of_leaf;
  };

  void explain_rows(double* result) {
    std::vector<double> expected = model_.bias;
    for (std::size_t first = 0; first < model_.depths.size();) {
      std::size_t count = 0;
      for (std::size_t shares = 0;
           first + count < model_.depths.size() && (shares < kSharesAtOnce || count < pool_.size());
           ++count) {
        const std::size_t depth = model_.depths[first + count];
        shares += std::min(row_count_, std::size_t{1} << depth) * model_.outputs() * depth *
                  (pairs_ ? depth : 1);
      }
      batch_.resize(std::max(batch_.size(), count));
      pool_.for_each(count, [&](std::size_t index, std::size_t thread_index) {
        share_out(first + index, spaces_[thread_index], batch_[index]);
      });
      add_shares({first, first + count}, result);
      for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t output = 0; output < expected.size(); ++output)
          expected[output] += batch_[index].expected[output];
      }
      first += count;
    }
    for (std::size_t line = 0; !pairs_ && line < row_count_ * expected.size(); ++line) {
      result[(line + 1) * side_ - 1] = expected[line % expected.size()];
    }
  }

  void list_cells(TreeShares& own) const {
    own.cells.clear();
    for (std::size_t output = 0; output < model_.outputs(); ++output) {
      for (const TreeFeature& first : own.features) {
        if (!pairs_) own.cells.push_back(output * output_cells_ + first.feature);
        for (std::size_t second = 0; pairs_ && second < own.features.size(); ++second) {
          own.cells.push_back(output * output_cells_ + first.feature * side_ +
                              own.features[second].feature);
        }
      }
    }
  }

  /// Also replaces each row's leaf by the place of that leaf's explanation.
  void share_out(std::size_t tree, Space& space, TreeShares& own) {
    constexpr std::uint32_t kNotYet = ~0U;
    const std::size_t leaf_count = std::size_t{1} << model_.depths[tree];
    const std::size_t outputs = model_.outputs();
    const float* values = &model_.leaf_values[places_[tree].leaf * outputs];
    own.features = tree_features(
        model_, std::span(model_.splits).subspan(places_[tree].split, model_.depths[tree]));
    list_cells(own);
    space.game.start(std::span(model_.leaf_weights).subspan(places_[tree].leaf, leaf_count),
                     own.features);
    own.expected.resize(outputs);
    for (std::size_t output = 0; output < outputs; ++output) {
      own.expected[output] = model_.scale * space.game.expected_value(values + output * leaf_count);
    }
    const std::size_t width = own.cells.size();
    double* shares = scratch(own.shares, std::min(row_count_, leaf_count) * width);
    space.place_of_leaf.assign(leaf_count, kNotYet);
    std::uint32_t places = 0;
    for (LeafIndex& leaf : std::span(leaves_).subspan(tree * row_count_, row_count_)) {
      std::uint32_t& place = space.place_of_leaf[leaf];
      if (place == kNotYet) {
        place = places++;
        for (std::size_t output = 0; output < outputs; ++output) {
          space.game.share_out(values + output * leaf_count, leaf, pairs_,
                               shares + place * width + output * width / outputs);
        }
      }
      leaf = static_cast<LeafIndex>(place);
    }
    for (double& share : std::span(shares, places * width)) share *= model_.scale;
  }

  void add_shares(Range trees, double* result) const {
    constexpr std::size_t kBlockRows = 64;
    const std::size_t row_cells = model_.outputs() * output_cells_;
    pool_.for_each(ceil_div(row_count_, kBlockRows), [&](std::size_t block, std::size_t) {
      const Range rows = nth_block(block, kBlockRows, row_count_);
      for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
        const TreeShares& own = batch_[tree - trees.begin];
        const std::size_t width = own.cells.size();
        const LeafIndex* places = &leaves_[tree * row_count_];
        for (std::size_t index = 0; index < width; ++index) {
          const double* shares = &own.shares[index];
          double* cell = result + rows.begin * row_cells + own.cells[index];
#pragma GCC unroll 4
          for (std::size_t row = rows.begin; row < rows.end; ++row, cell += row_cells)
            *cell += shares[places[row] * width];
        }
      }
    });
  }

  ThreadPool& pool_;
  const Evaluator& evaluator_;
  const Model& model_;
  bool pairs_;
  std::vector<TreePlace> places_;
  std::size_t side_;
  std::size_t output_cells_;
  std::vector<Space> spaces_;
  std::size_t row_count_ = 0;
  Buffer<LeafIndex> leaves_;  ///< By tree, then row.
  std::vector<TreeShares> batch_;
};

}  // namespace

void compute_shap(const Evaluator& evaluator, const Table& table, bool pairs, std::size_t threads,
                  const std::function<void()>& poll, double* result) {
  constexpr std::size_t kLeavesWorthThreads = 1000000;
  const bool is_small = table.rows * evaluator.model().leaf_values.size() < kLeavesWorthThreads;
  ThreadPool::run(is_small ? 1 : (thread_count(threads)), [&](ThreadPool& pool) {
    pool.set_poll(poll);
    Explainer(pool, evaluator, pairs)
        .explain(with_derived(pool, table, evaluator.model().features), result);
  });
}

}  // namespace tabbyboost
