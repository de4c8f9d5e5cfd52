// The kernels that take binned rows through trees, and those that explain a tree's leaves.
#include <algorithm>
#include <vector>

#include "kernel_test.h"
#include "predict/leaf_layout.h"

using namespace tabbyboost;

namespace {

void rows_reach_their_leaves() {
  constexpr std::size_t kSlots = 20;
  Random random(1);
  const auto slots = random_below<std::int8_t>(random, kSlots * kPredictBlock, 256);
  for (std::size_t depth = 0; depth <= kMaxDepth; ++depth) {
    const auto tests = generate<SlotTest>(depth, [&] { return random_slot_test(random, kSlots); });
    for (const std::size_t count : kBlockCounts) {
      std::vector<LeafIndex> leaves(kPredictBlock, 0xabcd);
      kernels().find_leaves(tests.data(), depth, slots.data(), count, leaves.data());
      for (std::size_t row = 0; row < count; ++row)
        CHECK(leaves[row] == plain_leaf(tests.data(), depth, slots.data(), row));
    }
  }
}

/// Random trees and a block of binned rows, with the sums that a plain loop gives for them.
class ForestCase {
 public:
  ForestCase(std::size_t trees, std::size_t max_depth, std::size_t outputs, std::size_t slots)
      : outputs_(outputs), slot_count_(slots) {
    Random random(trees + outputs);
    slots_ = random_below<std::int8_t>(random, slots * kPredictBlock, 256);
    model_.bias.resize(outputs);
    for (std::size_t tree = 0; tree < trees; ++tree) {
      const std::size_t depth = random.below(max_depth + 1);
      model_.depths.push_back(static_cast<std::uint8_t>(depth));
      for (std::size_t d = 0; d < depth; ++d) tests_.push_back(random_slot_test(random, slots));
      first_tests_.push_back(tests_.size());
      first_leaves_.push_back(first_leaves_.back() + (std::size_t{1} << depth));
    }
    model_.leaf_weights.resize(first_leaves_.back());
    model_.leaf_values = random_between<float>(random, first_leaves_.back() * outputs, -1, 1);
    expected_.resize(kPredictBlock * outputs);
    for (std::size_t row = 0; row < kPredictBlock; ++row) add_plainly(row);
  }

  /// Adds the trees before `pause` in one call, and the rest in another.
  void check_block(std::size_t count, std::size_t pause) const {
    const LeafLayout layout(model_);
    const std::size_t width = layout.width();
    const std::size_t step = width == 1 ? kShuffledRows : kLoadedRows;
    std::vector<float> run_sums((count + step - 1) / step * step * width);
    std::vector<double> sums(run_sums.size());
    const auto add = [&](std::size_t first, std::size_t end) {
      const Forest forest{end - first,
                          first,
                          width,
                          model_.depths.data() + first,
                          tests_.data() + first_tests_[first],
                          layout.leaves(model_, first_leaves_[first]),
                          layout.planes(first)};
      kernels().apply_forest(forest, slots_.data(), count, run_sums.data(), sums.data());
    };
    add(0, std::min(pause, trees()));
    add(std::min(pause, trees()), trees());
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t output = 0; output < outputs_; ++output) {
        const std::size_t cell = row * width + output;
        CHECK(sums[cell] + run_sums[cell] == expected_[row * outputs_ + output]);
      }
    }
  }

  void check_single_rows() const {
    const std::size_t bands = (trees() + kRowBand - 1) / kRowBand;
    std::vector<std::uint8_t> band_depths(bands);
    std::vector<std::uint32_t> first_leaves(bands * kRowBand);
    for (std::size_t tree = 0; tree < trees(); ++tree) {
      band_depths[tree / kRowBand] = std::max(band_depths[tree / kRowBand], model_.depths[tree]);
      first_leaves[tree] = static_cast<std::uint32_t>(first_leaves_[tree]);
    }
    std::vector<std::uint32_t> sources;
    std::vector<std::int8_t> thresholds;
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t d = 0; d < band_depths[band]; ++d) {
        for (std::size_t tree = band * kRowBand; tree < (band + 1) * kRowBand; ++tree) {
          // A tree that lacks this depth gets a test that no row passes.
          const bool exists = tree < trees() && d < model_.depths[tree];
          const SlotTest test = exists ? tests_[first_tests_[tree] + d] : SlotTest{0, 127, {}};
          sources.push_back(static_cast<std::uint32_t>(test.offset / kPredictBlock));
          thresholds.push_back(test.threshold);
        }
      }
    }
    const std::vector<std::uint8_t> narrow_sources(sources.begin(), sources.end());
    const LeafLayout layout(model_);
    const RowForest forest{trees(),
                           layout.width(),
                           slot_count_,
                           sources.size(),
                           band_depths.data(),
                           sources.data(),
                           narrow_sources.data(),
                           thresholds.data(),
                           first_leaves.data(),
                           layout.leaves(model_, 0)};
    std::vector<std::int8_t> values(sources.size());
    std::vector<std::uint32_t> leaves(first_leaves.size());
    for (std::size_t row = 0; row < 40; ++row) {
      std::vector<double> sums(layout.width());
      kernels().apply_to_row(forest, slots_of_row(slots_, row).data(), values.data(), leaves.data(),
                             sums.data());
      for (std::size_t output = 0; output < outputs_; ++output)
        CHECK(sums[output] == expected_[row * outputs_ + output]);
    }
  }

 private:
  std::size_t trees() const { return model_.depths.size(); }

  /// Adds in float32 within each run of trees and in float64 across runs, as the format specifies.
  void add_plainly(std::size_t row) {
    std::vector<float> runs(outputs_);
    for (std::size_t tree = 0; tree < trees(); ++tree) {
      const std::size_t depth = model_.depths[tree];
      const std::size_t leaf =
          plain_leaf(tests_.data() + first_tests_[tree], depth, slots_.data(), row);
      for (std::size_t output = 0; output < outputs_; ++output) {
        runs[output] +=
            model_.leaf_values[first_leaves_[tree] * outputs_ + (output << depth) + leaf];
        if ((tree + 1) % kTreesPerRun != 0 && tree + 1 != trees()) continue;
        expected_[row * outputs_ + output] += runs[output];
        runs[output] = 0;
      }
    }
  }

  std::size_t outputs_;
  std::size_t slot_count_;
  std::vector<std::int8_t> slots_;
  Model model_;
  std::vector<SlotTest> tests_;
  std::vector<std::size_t> first_tests_ = {0};
  std::vector<std::size_t> first_leaves_ = {0};
  std::vector<double> expected_;
};

void leaves_are_added_in_the_same_order_for_blocks_and_single_rows() {
  const auto check = [](const ForestCase& forest) {
    for (const std::size_t count : kBlockCounts) forest.check_block(count, count % 47);
    forest.check_single_rows();
  };
  // The arguments are the trees, their greatest depth, the outputs and the slots.
  check({0, 0, 1, 1});
  check({1, 0, 1, 1});
  check({165, 10, 1, kMaxShuffleSlots});
  check({64, 7, 1, kMaxShuffleSlots + 1});
  check({133, 5, 3, 17});
  check({37, 10, 8, 300});
  check({35, 4, 11, 40});
}

void subsets_are_summed() {
  Random random(2);
  for (std::size_t count = 1; count <= 128; count *= 2) {
    const auto values = generate<double>(count, [&] { return random_signed(random, 1000); });
    std::vector<double> sums = values;
    kernels().sum_over_subsets(sums.data(), count);
    for (std::size_t set = 0; set < count; ++set) {
      double expected = 0;
      for (std::size_t subset = 0; subset < count; ++subset) {
        if ((subset & set) == subset) expected += values[subset];
      }
      CHECK(sums[set] == expected);
    }
  }
}

/// The mean value below `node` for a row of `leaf`, of which only the `known` splits are seen. Node
/// i has the children 2i and 2i + 1, and `bit` is the bit of the leaf index that the node decides.
double expected_value(const std::vector<double>& values, const std::vector<double>& probabilities,
                      std::size_t leaf, std::size_t known, std::size_t node, std::size_t bit) {
  if (bit == 0) return values[node - values.size()];
  const double right = (known & bit) != 0 ? (leaf & bit) != 0 : probabilities[node];
  return (1 - right) * expected_value(values, probabilities, leaf, known, 2 * node, bit / 2) +
         right * expected_value(values, probabilities, leaf, known, 2 * node + 1, bit / 2);
}

void dividends_of_the_known_splits_add_up_to_the_expected_value() {
  Random random(3);
  for (std::size_t count = 1; count <= 64; count *= 2) {
    const auto values = random_between<double>(random, count, -1, 1);
    const auto probabilities = random_between<double>(random, count, 0, 1);
    for (const std::size_t leaf : {std::size_t{0}, random.below(count), count - 1}) {
      std::vector<double> dividends = values;
      kernels().to_dividends(dividends.data(), count, probabilities.data(), leaf);
      for (std::size_t known = 0; known < count; ++known) {
        double sum = 0;
        for (std::size_t subset = 0; subset < count; ++subset) {
          if ((subset & known) == subset) sum += dividends[subset];
        }
        CHECK(
            is_near(sum, expected_value(values, probabilities, leaf, known, 1, count / 2), 1e-12));
      }
    }
  }
}

}  // namespace

int main() {
  rows_reach_their_leaves();
  leaves_are_added_in_the_same_order_for_blocks_and_single_rows();
  subsets_are_summed();
  dividends_of_the_known_splits_add_up_to_the_expected_value();
}
