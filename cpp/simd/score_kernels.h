// Split scores, for all the columns of a pack at once.
//
// Each leaf adds the difference between its terms with and without the split. A split that sends
// all of a leaf's rows to one side adds exactly zero for that leaf. So a leaf with a huge gradient
// does not swamp the other leaves' terms in float32.
#pragma once

#include "simd/kernels.h"
#include "simd/math_kernels.h"
#include "simd/vector.h"

namespace tabbyboost::TABBYBOOST_ISA {

struct SideSums {
  ColumnInts gradient;
  ColumnInts hessian;
};

inline SideSums operator-(SideSums a, SideSums b) {
  return {a.gradient - b.gradient, a.hessian - b.hessian};
}

inline SideSums load_sums(const CumulativeBin& bin, std::size_t lane) {
  return {load<ColumnInts>(bin.gradient + lane), load<ColumnInts>(bin.hessian + lane)};
}

inline ColumnFloats to_floats(ColumnInts values) {
  return __builtin_convertvector(values, ColumnFloats);
}

inline void add_to(float* target, ColumnFloats values) {
  store(target, load<ColumnFloats>(target) + values);
}

/// Walks the candidate splits of one histogram, giving the sums on the side that each sets apart.
template <ScanMode kMode>
struct CandidateWalk {
  const CumulativeBin* bins;
  std::size_t lane;
  SideSums total;
  SideSums skipped;

  CandidateWalk(const CumulativeBin* histogram, std::size_t bin_count, std::size_t first_lane)
      : bins(histogram),
        lane(first_lane),
        total(load_sums(histogram[bin_count - 1], lane)),
        skipped(kMode == ScanMode::kPresentUpTo ? load_sums(histogram[0], lane) : SideSums{}) {}

  SideSums side(std::size_t bin) {
    const SideSums up_to = load_sums(bins[bin], lane);
    const SideSums inside = up_to - skipped;
    if constexpr (kMode == ScanMode::kOnly) skipped = up_to;
    return inside;
  }
};

/// Zeroes a split's term in the lanes where it goes against a constraint.
template <bool kConstrained>
inline ColumnFloats if_allowed(const Scan& scan, std::size_t lane, std::size_t bin, SideSums left,
                               SideSums total, ColumnFloats term) {
  if constexpr (kConstrained) {
    const SideSums right = total - left;
    const ColumnFloats rise = to_floats(right.gradient) * (to_floats(left.hessian) + scan.l2) -
                              to_floats(left.gradient) * (to_floats(right.hessian) + scan.l2);
    const ColumnInts is_barred =
        (rise * load<ColumnFloats>(scan.constraints->direction + lane) < 0) &
        (load<ColumnInts>(scan.constraints->end + lane) > static_cast<std::int32_t>(bin));
    return is_barred ? ColumnFloats{} : term;
  }
  return term;
}

/// Plain boosting: the sum of G² / (H + l2) over both sides.
template <ScanMode kMode, bool kConstrained>
inline void scan_plain(const Scan scan, std::size_t lane) {
  CandidateWalk<kMode> walk(scan.body, scan.bins, lane);
  const auto fit = [&](SideSums inside) {
    const SideSums outside = walk.total - inside;
    const ColumnFloats g_in = to_floats(inside.gradient);
    const ColumnFloats g_out = to_floats(outside.gradient);
    const ColumnFloats h_in = to_floats(inside.hessian) + scan.l2;
    const ColumnFloats h_out = to_floats(outside.hessian) + scan.l2;
    return (g_in * g_in * h_out + g_out * g_out * h_in) / (h_in * h_out);
  };
  const ColumnFloats unsplit = fit(SideSums{});
  add_to(scan.terms[scan.bins].fit + lane, unsplit);
  for (std::size_t bin = 0; bin < scan.bins; ++bin) {
    const SideSums inside = walk.side(bin);
    add_to(scan.terms[bin].fit + lane,
           if_allowed<kConstrained>(scan, lane, bin, inside, walk.total, fit(inside) - unsplit));
  }
}

/// Ordered boosting: the body's sums give each side its value v. With that side's sums G and H in
/// the tail, it adds v·G to the fit and v²·H to the norm.
template <ScanMode kMode, bool kConstrained>
inline void scan_ordered(const Scan scan, std::size_t lane) {
  struct Terms {
    ColumnFloats fit;
    ColumnFloats norm;
  };
  CandidateWalk<kMode> body(scan.body, scan.bins, lane);
  CandidateWalk<kMode> tail(scan.tail, scan.bins, lane);
  const auto one_side = [&](SideSums in_body, SideSums in_tail) {
    const ColumnFloats value = to_floats(in_body.gradient) / (to_floats(in_body.hessian) + scan.l2);
    return Terms{value * to_floats(in_tail.gradient), value * value * to_floats(in_tail.hessian)};
  };
  const Terms unsplit = one_side(body.total, tail.total);
  add_to(scan.terms[scan.bins].fit + lane, unsplit.fit);
  add_to(scan.terms[scan.bins].norm + lane, unsplit.norm);
  for (std::size_t bin = 0; bin < scan.bins; ++bin) {
    const SideSums in_body = body.side(bin);
    const SideSums in_tail = tail.side(bin);
    const Terms inside = one_side(in_body, in_tail);
    const Terms outside = one_side(body.total - in_body, tail.total - in_tail);
    const auto allowed = [&](ColumnFloats term) {
      return if_allowed<kConstrained>(scan, lane, bin, in_body, body.total, term);
    };
    add_to(scan.terms[bin].fit + lane, allowed(inside.fit + outside.fit - unsplit.fit));
    add_to(scan.terms[bin].norm + lane, allowed(inside.norm + outside.norm - unsplit.norm));
  }
}

template <ScanMode kMode>
inline void scan_in_mode(const Scan& scan) {
  for (std::size_t lane = 0; lane < kPackWidth; lane += kColumnLanes) {
    if (scan.constraints != nullptr) {
      (scan.tail == nullptr ? scan_plain<kMode, true> : scan_ordered<kMode, true>)(scan, lane);
    } else if (scan.tail == nullptr) {
      scan_plain<kMode, false>(scan, lane);
    } else {
      scan_ordered<kMode, false>(scan, lane);
    }
  }
}

/// Adds one leaf's share to the score terms of every candidate split.
inline void scan_leaf(const Scan& scan) {
  switch (scan.mode) {
    case ScanMode::kUpTo:
      return scan_in_mode<ScanMode::kUpTo>(scan);
    case ScanMode::kPresentUpTo:
      return scan_in_mode<ScanMode::kPresentUpTo>(scan);
    case ScanMode::kOnly:
      return scan_in_mode<ScanMode::kOnly>(scan);
  }
}

inline ColumnFloats square_roots(ColumnFloats values) {
  for (std::size_t lane = 0; lane < kColumnLanes; ++lane) {
    values[lane] = __builtin_sqrtf(values[lane]);
  }
  return values;
}

/// Nearly normal draws with variance 1: the sums of the four bytes of a hash.
inline ColumnFloats normal_noise(std::uint64_t seed, std::size_t first_counter) {
  ColumnInts sums;
  for (std::uint32_t lane = 0; lane < kColumnLanes; ++lane) {
    const std::uint32_t bits = random_bits(seed, static_cast<std::uint32_t>(first_counter) + lane);
    const std::uint32_t pairs = (bits & 0x00ff00ff) + ((bits >> 8) & 0x00ff00ff);
    sums[lane] = static_cast<std::int32_t>((pairs & 0xffff) + (pairs >> 16));
  }
  return to_floats(sums - 510) * (1 / 147.8F);
}

/// Finds each column's best split, with noise on the scores.
inline BestBorders pick_borders(const BorderCandidates& search) {
  const ColumnFloats tiny = ColumnFloats{} + 1e-20F;
  BestBorders winners = {};
  for (std::size_t lane = 0; lane < kPackWidth; lane += kColumnLanes) {
    const auto fit_at = [&](std::size_t bin) {
      return load<ColumnFloats>(search.terms[bin].fit + lane);
    };
    const auto norm_at = [&](std::size_t bin) {
      return search.has_norm ? load<ColumnFloats>(search.terms[bin].norm + lane) : fit_at(bin);
    };
    const ColumnFloats unsplit_root = square_roots(greatest(norm_at(search.bins), tiny));
    const ColumnFloats unsplit_score = fit_at(search.bins) / unsplit_root;
    const auto first = load<ColumnInts>(search.first + lane);
    const auto end = load<ColumnInts>(search.end + lane);
    ColumnFloats best_noisy = ColumnFloats{} - __builtin_inff();
    ColumnFloats best_gain = {};
    ColumnInts best_bin = ColumnInts{} - 1;
    for (std::size_t bin = 0; bin < search.bins; ++bin) {
      // The gain is the new score minus the old one, rearranged to avoid subtracting two large
      // numbers.
      const ColumnFloats norm = norm_at(search.bins);
      const ColumnFloats root = square_roots(greatest(norm + norm_at(bin), norm * 1e-4F + tiny));
      const ColumnFloats gain =
          (fit_at(bin) - unsplit_score * norm_at(bin) / (root + unsplit_root)) / root;
      ColumnFloats noisy = gain;
      if (search.noise > 0) {
        noisy += search.noise * normal_noise(search.seed, bin * kPackWidth + lane);
      }
      const ColumnInts here = ColumnInts{} + static_cast<std::int32_t>(bin);
      const ColumnInts wins =
          (noisy > best_noisy) & (fit_at(bin) != 0) & (here >= first) & (here < end);
      best_noisy = wins ? noisy : best_noisy;
      best_gain = wins ? gain : best_gain;
      best_bin = wins ? here : best_bin;
    }
    store(winners.bin + lane, best_bin);
    store(winners.gain + lane, best_gain);
    if (lane == 0) winners.unsplit_score = unsplit_score[0];
  }
  return winners;
}

}  // namespace tabbyboost::TABBYBOOST_ISA
