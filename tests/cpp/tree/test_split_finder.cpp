// The split finder against a brute-force search, which scores every candidate from the rows.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "check.h"
#include "random_sample.h"
#include "tree/split_finder.h"

using namespace tabbyboost;

namespace {

constexpr std::size_t kRows = 400;
constexpr double kL2 = 3;
constexpr double kHessianScale = 100;

enum class Kind { kNumeric, kWithMissing, kMissingAsLargest, kOneHot };

struct ColumnCase {
  std::size_t bins;
  Kind kind = Kind::kNumeric;
  std::int8_t direction = 0;
};

SearchColumn search_column(const ColumnCase& test, BinView bins) {
  SearchColumn column{.bins = bins, .bin_count = test.bins, .thresholds = {0, test.bins - 1}};
  column.direction = test.direction;
  column.is_one_hot = test.kind == Kind::kOneHot;
  if (test.kind == Kind::kOneHot) column.thresholds = {1, test.bins};
  if (test.kind == Kind::kMissingAsLargest) column.thresholds = {};
  if (test.kind == Kind::kWithMissing || test.kind == Kind::kMissingAsLargest)
    column.present_thresholds = {1, test.bins};
  return column;
}

std::vector<BinTest> all_splits(const SearchColumn& column) {
  std::vector<BinTest> splits;
  for (std::uint16_t bin = 0; bin < column.bin_count; ++bin) {
    if (column.thresholds.contains({bin, bin + 1U}))
      splits.push_back(column.is_one_hot ? BinTest{bin, bin, true} : BinTest{0, bin, false});
    if (column.present_thresholds.contains({bin, bin + 1U})) splits.push_back({1, bin, false});
  }
  return splits;
}

/// A growing tree, as the leaf of each entry.
class PlainTree {
 public:
  explicit PlainTree(const Sample& sample) : sample_(sample), leaves_(sample.size) {}

  void split(const RandomColumn& column, BinTest test) {
    for (std::size_t entry = 0; entry < sample_.size; ++entry)
      leaves_[entry] = 2 * leaves_[entry] + column.goes_right(sample_.rows[entry], test);
    leaf_count_ *= 2;
  }

  /// The tree's score with one more split. A leaf stays whole if its two values would go against
  /// `direction`. Without tails, the score is the root of the sum of G² / (H + l2) over the leaves.
  double score(const RandomColumn& column, BinTest test, int direction) const {
    double fit = 0;
    double norm = 0;
    const auto value_of = [](DerivativeSum sum) {
      return sum.gradient / (sum.hessian + kL2 * kHessianScale);
    };
    const auto add = [&](DerivativeSum body, DerivativeSum tail) {
      fit += value_of(body) * tail.gradient;
      norm += value_of(body) * value_of(body) * tail.hessian;
    };
    const auto both_sides = [](const DerivativeSum* sides) {
      return DerivativeSum{sides[0].gradient + sides[1].gradient,
                           sides[0].hessian + sides[1].hessian};
    };
    const std::size_t step = sample_.has_tails ? 2 : 1;
    for (std::size_t channel = 0; channel < sample_.channels.size(); channel += step) {
      const auto body = sums(channel, column, test);
      const auto tail = sample_.has_tails ? sums(channel + 1, column, test) : body;
      for (std::size_t left = 0; left < body.size(); left += 2) {
        if ((value_of(body[left + 1]) - value_of(body[left])) * direction < 0) {
          add(both_sides(&body[left]), both_sides(&tail[left]));
        } else {
          add(body[left], tail[left]);
          add(body[left + 1], tail[left + 1]);
        }
      }
    }
    return fit / std::sqrt(sample_.has_tails ? norm : fit);
  }

 private:
  std::vector<DerivativeSum> sums(std::size_t channel, const RandomColumn& column,
                                  BinTest test) const {
    std::vector<DerivativeSum> by_leaf(2 * leaf_count_);
    const Range entries = entries_of(sample_, channel);
    const PackedSum* derivatives = sample_.channels[channel].derivatives.data();
    for (std::size_t entry = entries.begin; entry < entries.end; ++entry) {
      DerivativeSum& sum =
          by_leaf[2 * leaves_[entry] + column.goes_right(sample_.rows[entry], test)];
      sum.gradient += gradient_of(derivatives[entry]);
      sum.hessian += hessian_of(derivatives[entry]);
    }
    return by_leaf;
  }

  const Sample& sample_;
  std::vector<std::size_t> leaves_;
  std::size_t leaf_count_ = 1;
};

void check_candidate(const Candidate& candidate, const PlainTree& tree, double unsplit,
                     const RandomColumn& column, const SearchColumn& search) {
  const double tolerance = 1e-5 * (std::abs(unsplit) + 100);
  std::optional<double> best;
  std::optional<double> chosen;
  for (const BinTest test : all_splits(search)) {
    // A constraint does not apply to the split between the missing values and all the others.
    const int direction = test.high + 1U == search.bin_count ? 0 : search.direction;
    const double gain = tree.score(column, test, direction) - unsplit;
    if (std::abs(gain) < 1e-9) continue;  // The split divides no leaf.
    best = std::max(best.value_or(gain), gain);
    if (test.low == candidate.test.low && test.high == candidate.test.high &&
        test.inside_goes_right == candidate.test.inside_goes_right)
      chosen = gain;
  }
  CHECK(candidate.is_valid == best.has_value());
  if (!best) return;
  CHECK(chosen && is_near(*chosen, *best, tolerance));
  CHECK(is_near(candidate.gain, *best, tolerance) && candidate.noise == 0);
}

struct TreeCase {
  std::vector<ColumnCase> columns;
  std::size_t late_columns = 0;  ///< The last few are added after two splits, as combinations are.
  std::size_t outputs = 1;
  bool has_tails = false;
  std::size_t entries = 300;
  std::size_t depth = 4;
  DepthSet later_packs = kAllDepths;  ///< The depths that want the packs after the first.
};

void check_tree(SplitFinder& finder, const TreeCase& test) {
  Random random(test.columns.size() + test.outputs);
  Sample sample = random_sample(random, kRows, test.entries, test.outputs, test.has_tails);
  sample.hessian_scale = kHessianScale;
  std::vector<RandomColumn> columns;
  std::vector<SearchColumn> searches;
  columns.reserve(test.columns.size());
  for (const ColumnCase& column : test.columns)
    searches.push_back(
        search_column(column, columns.emplace_back(random, kRows, column.bins).view()));

  PlainTree tree(sample);
  finder.start(sample);
  const std::size_t early_columns = columns.size() - test.late_columns;
  finder.add_columns(std::span(searches).first(early_columns));
  for (std::size_t depth = 0; depth < test.depth; ++depth) {
    if (depth == 2) finder.add_columns(std::span(searches).last(test.late_columns));
    std::vector<DepthSet> wanted(columns.size(), test.later_packs);
    std::fill_n(wanted.begin(), finder.packs()[0].size(), kAllDepths);
    if (depth == 1) {
      finder.score(0, Random(0), false, wanted);
      finder.repeat_depth();
    }
    const std::span candidates = finder.score(0, Random(0), depth + 1 == test.depth, wanted);
    CHECK(candidates.size() == (depth < 2 ? early_columns : columns.size()));
    const double unsplit = tree.score(columns[0], {0, 0xffff, false}, 0);
    CHECK(is_near(finder.unsplit_score(), unsplit, 1e-5 * (std::abs(unsplit) + 100)));
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (has_depth(wanted[index], depth))
        check_candidate(candidates[index], tree, unsplit, columns[index], searches[index]);
    }

    // The splits alternate between the two ends of the list, so that every kind of column is used.
    std::size_t index = depth % 2 == 0 ? candidates.size() - 1 - depth / 2 : depth / 2;
    if (!candidates[index].is_valid) index = 1;
    CHECK(candidates[index].is_valid);
    tree.split(columns[index], candidates[index].test);
    finder.split(index, candidates[index].test);
  }
}

void each_column_gets_its_best_split(ThreadPool& pool) {
  // There are more columns than one histogram holds. One has a single bin, and so no split.
  const std::vector<ColumnCase> mixed = {{2},
                                         {12, Kind::kWithMissing},
                                         {1},
                                         {7, Kind::kMissingAsLargest},
                                         {5, Kind::kOneHot},
                                         {16},
                                         {3, Kind::kWithMissing},
                                         {9},
                                         {4, Kind::kWithMissing},
                                         {6},
                                         {6, Kind::kOneHot}};
  const std::vector<ColumnCase> constrained = {{8, Kind::kNumeric, 1},
                                               {8},
                                               {8, Kind::kNumeric, -1},
                                               {4, Kind::kWithMissing, 1},
                                               {6, Kind::kWithMissing, -1}};
  // One finder serves all the trees, as it does in a fit.
  SplitFinder finder(pool, kL2);
  check_tree(finder, {.columns = mixed, .depth = 6});
  for (const DepthSet depths : {0b10101U, 0b11001U, 0b01110U})
    check_tree(finder, {.columns = mixed, .depth = 5, .later_packs = depths});
  check_tree(finder, {.columns = mixed, .late_columns = 3, .outputs = 3});
  check_tree(finder, {.columns = mixed, .has_tails = true});
  check_tree(finder, {.columns = mixed, .late_columns = 2, .outputs = 2, .has_tails = true});
  check_tree(finder, {.columns = constrained});
  check_tree(finder, {.columns = constrained, .has_tails = true});
  // Wide columns stand between narrow ones.
  check_tree(
      finder,
      {.columns = {{257, Kind::kWithMissing}, {256}, {5}, {400}}, .entries = 150, .depth = 3});
  // These are enough entries for the threads to share the rows of one histogram.
  check_tree(finder, {.columns = {{4}, {5, Kind::kWithMissing}, {3}}, .entries = 3000});
}

void noise_is_reproducible_and_scaled(ThreadPool& pool) {
  Random random(1);
  Sample sample = random_sample(random, kRows, 300, 1, false);
  sample.null_deviation = 500;
  const RandomColumn column(random, kRows, 10);
  const std::vector<SearchColumn> columns(400, search_column({10}, column.view()));
  const auto score = [&](ThreadPool& threads, std::uint64_t seed) {
    SplitFinder finder(threads, kL2);
    finder.start(sample);
    finder.add_columns(columns);
    const std::span candidates = finder.score(2, Random(seed), true);
    return std::vector(candidates.begin(), candidates.end());
  };
  ThreadPool one_thread;
  const std::vector<Candidate> candidates = score(pool, 1);
  const std::vector<Candidate> again = score(one_thread, 1);
  const std::vector<Candidate> reseeded = score(pool, 2);
  double squares = 0;
  std::size_t other_borders = 0;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Candidate& candidate = candidates[index];
    CHECK(candidate.noise == again[index].noise && candidate.test.high == again[index].test.high);
    squares += candidate.noise * candidate.noise;
    other_borders += candidate.test.high != reseeded[index].test.high;
  }
  CHECK(is_near(std::sqrt(squares / 400), 2 * 500, 150));
  CHECK(other_borders > 200);
}

}  // namespace

int main() {
  for (const std::size_t threads : {1, 3})
    ThreadPool::run(threads, each_column_gets_its_best_split);
  ThreadPool::run(3, noise_is_reproducible_and_scaled);
}
