// Compiled once for each instruction set, with TABBYBOOST_ISA naming its namespace.
#include "simd/kernels.h"

#include "simd/border_kernels.h"
#include "simd/forest_kernels.h"
#include "simd/histogram_kernels.h"
#include "simd/leaf_kernels.h"
#include "simd/lookup_kernels.h"
#include "simd/math_kernels.h"
#include "simd/partition_kernels.h"
#include "simd/ranking_kernels.h"
#include "simd/row_kernels.h"
#include "simd/sampling_kernels.h"
#include "simd/score_kernels.h"
#include "simd/slot_kernels.h"
#include "simd/statistic_kernels.h"
#include "simd/subset_kernels.h"

namespace tabbyboost::TABBYBOOST_ISA {

extern const Kernels kKernels = {
    .instruction_set = TABBYBOOST_ISA_NAME,
    .reads_planes = kReadsPlanes,
    .exponentiate = exponentiate,
    .take_logarithms = take_logarithms,
    .find_bins = find_bins,
    .copy_outside = copy_outside,
    .bin_statistics = bin_statistics,
    .look_up_bins = look_up_bins,
    .sum_magnitudes = sum_magnitudes,
    .add_importance = add_importance,
    .draw_bayesian_weights = draw_bayesian_weights,
    .importance_to_probabilities = importance_to_probabilities,
    .draw_rows = draw_rows,
    .quantize = quantize,
    .add_logistic_noise = add_logistic_noise,
    .rank_by_counting = rank_by_counting,
    .pack_columns = pack_columns,
    .add_to_histogram = add_to_histogram,
    .move_histogram = move_histogram,
    .cumulate = cumulate,
    .split_entries = split_entries,
    .scan_leaf = scan_leaf,
    .pick_borders = pick_borders,
    .mark_right = mark_right,
    .sum_by_leaf = sum_by_leaf,
    .weigh_leaves = weigh_leaves,
    .add_leaf_values = add_leaf_values,
    .find_leaves = find_leaves,
    .apply_forest = apply_forest,
    .sum_over_subsets = sum_over_subsets,
    .to_dividends = to_dividends,
    .look_up_table = look_up_table,
    .look_up_row = look_up_row,
    .bin_row = bin_row,
    .apply_to_row = apply_to_row,
};

}  // namespace tabbyboost::TABBYBOOST_ISA
