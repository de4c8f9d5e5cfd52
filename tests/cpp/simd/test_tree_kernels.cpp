// The kernels that grow a tree: histograms, partitions, split scores and sums by leaf.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernel_test.h"

using namespace tabbyboost;

namespace {

/// The number of bins in the tests of narrow or wide columns.
template <class Bin>
constexpr std::size_t kBins = sizeof(Bin) == 1 ? 256 : 700;

template <class Bin>
BinView view_of(const Bin* bins) {
  return {bins, sizeof(Bin) == 2};
}

template <class Bin>
BinTest random_test(Random& random) {
  const auto one = static_cast<std::uint16_t>(random.below(kBins<Bin>));
  const auto other = static_cast<std::uint16_t>(random.below(kBins<Bin>));
  return {std::min(one, other), std::max(one, other), random.below(2) == 0};
}

/// Many of these bins are at an end of the test's range, or next to one.
template <class Bin>
std::vector<Bin> bins_around(BinTest test, Random& random, std::size_t count) {
  return generate<Bin>(count, [&] {
    const int end = random.below(2) == 0 ? test.low : test.high;
    return random.below(2) == 0 ? end + random_signed(random, 1)
                                : static_cast<int>(random.below(kBins<Bin>));
  });
}

std::vector<PackedSum> random_packed_sums(Random& random, std::size_t count) {
  return generate<PackedSum>(count, [&] {
    const int gradient = random_signed(random, 100000);
    return packed_sum(gradient, static_cast<int>(random.below(100000)));
  });
}

template <class Bin>
void columns_are_packed_by_row() {
  constexpr std::size_t kRows = 100;
  Random random(1);
  const std::vector<Bin> bins = random_below<Bin>(random, kPackWidth * kRows, kBins<Bin>);
  for (std::size_t width = 1; width <= kPackWidth; ++width) {
    std::vector<BinView> columns(width);
    for (std::size_t lane = 0; lane < width; ++lane) columns[lane] = view_of(&bins[lane * kRows]);
    for (const std::size_t count : kCounts) {
      const auto rows = random_below<std::uint32_t>(random, count, kRows);
      std::vector<Bin> packed(count * kPackWidth);
      kernels().pack_columns(columns.data(), width, rows.data(), count, packed.data());
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t lane = 0; lane < width; ++lane)
          CHECK(packed[i * kPackWidth + lane] == bins[lane * kRows + rows[i]]);
      }
    }
  }
}

template <class Bin>
void entries_are_added_to_their_bins() {
  constexpr std::size_t kEntries = 400;
  Random random(2);
  const std::vector<Bin> packed = random_below<Bin>(random, kEntries * kPackWidth, kBins<Bin>);
  const std::vector<PackedSum> derivatives = random_packed_sums(random, kEntries);
  std::vector<PackedSum> histogram(kBins<Bin> * kPackWidth);
  std::vector<PackedSum> expected = histogram;
  for (std::size_t width = 1; width <= kPackWidth; ++width) {
    for (const std::size_t count : kCounts) {
      const auto entries = random_below<std::uint16_t>(random, count, kEntries);
      for (const std::size_t entry : entries) {
        for (std::size_t lane = 0; lane < width; ++lane)
          expected[packed[entry * kPackWidth + lane] * kPackWidth + lane] += derivatives[entry];
      }
      kernels().add_to_histogram(view_of(packed.data()), width, derivatives.data(), entries.data(),
                                 count, histogram.data());
      CHECK(histogram == expected);
    }
  }
}

void moving_a_histogram_adds_and_clears_it() {
  Random random(3);
  for (const std::size_t cells : kCounts) {
    std::vector<PackedSum> source = random_packed_sums(random, cells);
    std::vector<PackedSum> target = random_packed_sums(random, cells);
    std::vector<PackedSum> expected(cells);
    for (std::size_t i = 0; i < cells; ++i) expected[i] = source[i] + target[i];
    kernels().move_histogram(source.data(), cells, target.data());
    CHECK(target == expected && source == std::vector<PackedSum>(cells));
  }
}

/// Running sums of small numbers, whose products are exact in float32. Some bins are empty.
std::vector<CumulativeBin> random_running_sums(Random& random, std::size_t bins) {
  CumulativeBin sums = {};
  return generate<CumulativeBin>(bins, [&] {
    for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
      if (random.below(4) == 0) continue;
      sums.gradient[lane] += random_signed(random, 50);
      sums.hessian[lane] += static_cast<int>(random.below(50));
    }
    return sums;
  });
}

void running_sums_are_taken_and_subtracted_from_the_parent() {
  Random random(4);
  for (const std::size_t bins : kCounts) {
    for (const bool has_parent : {false, true}) {
      const std::vector<PackedSum> cells = random_packed_sums(random, bins * kPackWidth);
      const std::vector<CumulativeBin> parent = random_running_sums(random, bins);
      std::vector<PackedSum> histogram = cells;
      std::vector<CumulativeBin> sibling = parent;
      std::vector<CumulativeBin> sums = random_running_sums(random, bins);
      kernels().cumulate(histogram.data(), bins, sums.data(),
                         has_parent ? sibling.data() : nullptr);
      CHECK(histogram == std::vector<PackedSum>(cells.size()));
      for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
        int gradient = 0;
        int hessian = 0;
        for (std::size_t bin = 0; bin < bins; ++bin) {
          gradient += gradient_of(cells[bin * kPackWidth + lane]);
          hessian += hessian_of(cells[bin * kPackWidth + lane]);
          CHECK(sums[bin].gradient[lane] == gradient && sums[bin].hessian[lane] == hessian);
          if (!has_parent) continue;
          CHECK(sibling[bin].gradient[lane] == parent[bin].gradient[lane] - gradient);
          CHECK(sibling[bin].hessian[lane] == parent[bin].hessian[lane] - hessian);
        }
      }
    }
  }
}

template <class Bin>
void entries_are_split_in_order() {
  constexpr std::size_t kEntries = 300;
  Random random(5);
  for (std::size_t count = 1; count < 100; ++count) {
    const BinTest test = random_test<Bin>(random);
    const std::vector<Bin> packed = bins_around<Bin>(test, random, kEntries * kPackWidth);
    const Bin* column = &packed[count % kPackWidth];
    auto entries = random_below<std::uint16_t>(random, count, kEntries);
    std::vector<std::uint16_t> expected;
    std::vector<std::uint16_t> outside;
    for (const std::uint16_t entry : entries) {
      const Bin bin = column[entry * kPackWidth];
      (test.low <= bin && bin <= test.high ? expected : outside).push_back(entry);
    }
    std::vector<std::uint16_t> space(count);
    CHECK(kernels().split_entries(view_of(column), test, entries.data(), count, space.data()) ==
          expected.size());
    for (const std::uint16_t entry : outside) expected.push_back(entry);
    CHECK(entries == expected);
  }
}

/// The sums over the bins from `low` to `high`, or over all the others.
DerivativeSum side_sums(const std::vector<CumulativeBin>& sums, std::size_t lane, std::size_t low,
                        std::size_t high, bool inside) {
  DerivativeSum side = {};
  for (std::size_t bin = 0; bin < sums.size(); ++bin) {
    if ((low <= bin && bin <= high) != inside) continue;
    side.gradient += sums[bin].gradient[lane] - (bin > 0 ? sums[bin - 1].gradient[lane] : 0);
    side.hessian += sums[bin].hessian[lane] - (bin > 0 ? sums[bin - 1].hessian[lane] : 0);
  }
  return side;
}

void check_scan(Random& random, std::size_t bins, ScanMode mode, bool is_ordered,
                bool is_constrained) {
  constexpr float kL2 = 8;
  constexpr float kEarlierTerms = 3;
  const std::vector<CumulativeBin> body = random_running_sums(random, bins);
  const std::vector<CumulativeBin> tail = is_ordered ? random_running_sums(random, bins) : body;
  ScanConstraints constraints = {};
  ScoreTerms earlier = {};
  for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
    if (is_constrained) constraints.direction[lane] = static_cast<float>(random_signed(random, 1));
    constraints.end[lane] = static_cast<int>(random.below(bins + 1));
    earlier.fit[lane] = earlier.norm[lane] = kEarlierTerms;
  }
  std::vector<ScoreTerms> terms(bins + 1, earlier);
  kernels().scan_leaf({body.data(), is_ordered ? tail.data() : nullptr, bins, mode, kL2,
                       is_constrained ? &constraints : nullptr, terms.data()});

  for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
    struct Side {
      double value, fit, norm;
    };
    const auto side = [&](std::size_t low, std::size_t high, bool inside) {
      const DerivativeSum learned = side_sums(body, lane, low, high, inside);
      const DerivativeSum scored = side_sums(tail, lane, low, high, inside);
      const double value = learned.gradient / (learned.hessian + kL2);
      return Side{value, value * scored.gradient, is_ordered ? value * value * scored.hessian : 0};
    };
    const auto check = [&](float actual, double left, double right, double whole) {
      const double size = kEarlierTerms + std::abs(left) + std::abs(right) + std::abs(whole);
      CHECK(is_near(actual, kEarlierTerms + left + right - whole, 1e-6 * size));
    };
    const Side whole = side(0, bins, true);
    check(terms[bins].fit[lane], whole.fit, 0, 0);
    check(terms[bins].norm[lane], whole.norm, 0, 0);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const std::size_t low = mode == ScanMode::kOnly ? bin : mode == ScanMode::kPresentUpTo;
      const Side left = side(low, bin, true);
      const Side right = side(low, bin, false);
      if (static_cast<int>(bin) < constraints.end[lane] &&
          (right.value - left.value) * constraints.direction[lane] < 0) {
        CHECK(terms[bin].fit[lane] == kEarlierTerms && terms[bin].norm[lane] == kEarlierTerms);
      } else {
        check(terms[bin].fit[lane], left.fit, right.fit, whole.fit);
        check(terms[bin].norm[lane], left.norm, right.norm, whole.norm);
      }
    }
  }
}

void a_leaf_adds_its_terms_to_every_candidate() {
  Random random(6);
  for (const std::size_t bins : {1, 2, 7, 33}) {
    for (const ScanMode mode : {ScanMode::kUpTo, ScanMode::kPresentUpTo, ScanMode::kOnly}) {
      for (const bool is_ordered : {false, true}) {
        check_scan(random, bins, mode, is_ordered, false);
        check_scan(random, bins, mode, is_ordered, true);
      }
    }
  }
}

void the_best_border_in_range_is_picked() {
  Random random(7);
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const std::size_t bins = 1 + trial / 2;
    const bool has_norm = trial % 2 == 0;
    std::vector<ScoreTerms> terms(bins + 1);
    BorderCandidates search{terms.data(), bins, has_norm, 0, 0, {}, {}};
    for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
      for (ScoreTerms& term : terms) {
        term.fit[lane] = random.below(4) == 0 ? 0 : static_cast<float>(10 * random.bell());
        term.norm[lane] = static_cast<float>(10 * random.bell());
      }
      terms[bins].fit[lane] = 100;
      terms[bins].norm[lane] = 64;
      search.first[lane] = static_cast<int>(random.below(3));
      search.end[lane] = static_cast<int>(random.below(bins + 1));
    }
    const BestBorders winners = kernels().pick_borders(search);
    const double unsplit = has_norm ? 12.5 : 10;
    CHECK(winners.unsplit_score == unsplit);
    for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
      int best = -1;
      double best_gain = 0;
      for (int bin = search.first[lane]; bin < search.end[lane]; ++bin) {
        if (terms[bin].fit[lane] == 0) continue;  // This split would change nothing.
        const double fit = 100.0 + terms[bin].fit[lane];
        const double gain =
            fit / std::sqrt(has_norm ? 64.0 + terms[bin].norm[lane] : fit) - unsplit;
        if (best >= 0 && gain <= best_gain) continue;
        best = bin;
        best_gain = gain;
      }
      CHECK(winners.bin[lane] == best && is_near(winners.gain[lane], best_gain, 1e-5));
    }
  }
}

void noise_sways_the_pick_but_not_its_gain() {
  // The gains are 1 and 2. With a deviation of 1/sqrt(2) on each, the difference of the two noises
  // is standard normal, and exceeds 1 with a probability of about 0.16.
  constexpr std::size_t kTrials = 2000;
  std::vector<ScoreTerms> terms(3);
  BorderCandidates search{terms.data(), 2, false, std::sqrt(0.5F), 0, {}, {}};
  for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
    terms[0].fit[lane] = 21;
    terms[1].fit[lane] = 44;
    terms[2].fit[lane] = 100;
    search.end[lane] = 2;
  }
  Random random(8);
  double upsets = 0;
  double upsets_in_two_lanes = 0;
  for (std::size_t trial = 0; trial < kTrials; ++trial) {
    search.seed = random.next();
    const BestBorders winners = kernels().pick_borders(search);
    for (std::size_t lane = 0; lane < kPackWidth; ++lane) {
      CHECK(is_near(winners.gain[lane], winners.bin[lane] + 1, 1e-5));
      upsets += winners.bin[lane] == 0;
    }
    upsets_in_two_lanes += winners.bin[0] == 0 && winners.bin[4] == 0;
  }
  CHECK(is_near(upsets / (kTrials * kPackWidth), 0.16, 0.015));
  CHECK(is_near(upsets_in_two_lanes / kTrials, 0.16 * 0.16, 0.015));
}

template <class Bin>
void rows_that_go_right_get_the_bit() {
  constexpr std::size_t kFirst = 5;
  Random random(9);
  for (const std::size_t count : kCounts) {
    const BinTest test = random_test<Bin>(random);
    const std::vector<Bin> bins = bins_around<Bin>(test, random, kFirst + count);
    const auto bit = static_cast<LeafIndex>(1 << random.below(16));
    std::vector<LeafIndex> leaves = random_below<LeafIndex>(random, count, bit);
    std::vector<LeafIndex> expected = leaves;
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_inside = test.low <= bins[kFirst + i] && bins[kFirst + i] <= test.high;
      if (is_inside == test.inside_goes_right) expected[i] += bit;
    }
    kernels().mark_right(view_of(bins.data()), kFirst, count, test, bit, leaves.data());
    CHECK(leaves == expected);
  }
}

void rows_are_summed_by_leaf() {
  Random random(10);
  // Sums of these are exact in float64, in any order, but not in float32.
  const auto number = [&] { return static_cast<float>(random.below(1 << 24)) / 1024; };
  for (const std::size_t leaf_count : {1, 8, 256, 512}) {
    for (const std::size_t count : kCounts) {
      const auto leaves = random_below<LeafIndex>(random, count, leaf_count);
      const auto weights = generate<float>(count, number);
      const auto derivatives =
          generate<Derivative>(count, [&] { return Derivative{number() - 8192, number()}; });
      std::vector<DerivativeSum> sums(leaf_count, {7, 7});
      std::vector<double> leaf_weights(leaf_count, 7);
      std::vector<double> leaf_rows(leaf_count, 7);
      kernels().sum_by_leaf(derivatives.data(), leaves.data(), count, leaf_count, sums.data());
      kernels().weigh_leaves(weights.data(), leaves.data(), count, leaf_count, leaf_weights.data());
      kernels().weigh_leaves(nullptr, leaves.data(), count, leaf_count, leaf_rows.data());
      for (std::size_t row = 0; row < count; ++row) {
        sums[leaves[row]].gradient -= derivatives[row].gradient;
        sums[leaves[row]].hessian -= derivatives[row].hessian;
        leaf_weights[leaves[row]] -= weights[row];
        leaf_rows[leaves[row]] -= 1;
      }
      for (std::size_t leaf = 0; leaf < leaf_count; ++leaf) {
        CHECK(sums[leaf].gradient == 0 && sums[leaf].hessian == 0);
        CHECK(leaf_weights[leaf] == 0 && leaf_rows[leaf] == 0);
      }
    }
  }
}

void leaf_values_are_added_to_scores() {
  Random random(11);
  const std::vector<double> values = random_between<double>(random, 1 << 16, -1, 1);
  for (const std::size_t count : kCounts) {
    const auto leaves = random_below<LeafIndex>(random, count, values.size());
    std::vector<double> scores = random_between<double>(random, count, -1, 1);
    std::vector<double> expected = scores;
    for (std::size_t row = 0; row < count; ++row) expected[row] += values[leaves[row]];
    kernels().add_leaf_values(values.data(), leaves.data(), count, scores.data());
    CHECK(scores == expected);
  }
}

template <class Bin>
void check_kernels_that_read_bins() {
  columns_are_packed_by_row<Bin>();
  entries_are_added_to_their_bins<Bin>();
  entries_are_split_in_order<Bin>();
  rows_that_go_right_get_the_bit<Bin>();
}

}  // namespace

int main() {
  check_kernels_that_read_bins<std::uint8_t>();
  check_kernels_that_read_bins<std::uint16_t>();
  moving_a_histogram_adds_and_clears_it();
  running_sums_are_taken_and_subtracted_from_the_parent();
  a_leaf_adds_its_terms_to_every_candidate();
  the_best_border_in_range_is_picked();
  noise_sways_the_pick_but_not_its_gain();
  rows_are_summed_by_leaf();
  leaf_values_are_added_to_scores();
}
