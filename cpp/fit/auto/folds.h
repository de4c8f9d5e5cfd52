// Which training rows the pilot's fits hold out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "boosting/options.h"
#include "objective/labels.h"

namespace tabbyboost {

/// Whether each training row belongs to some set.
using RowMask = std::vector<bool>;

/// The rows of one quick fit: those that it is trained on, and the sets that it is measured on.
struct Fold {
  RowMask training;
  std::vector<RowMask> held_out;
};

/// The fold that is trained on all the rows that none of these sets has.
Fold fold_without(std::vector<RowMask> held_out);

/// Each fold holds out one of this many parts of the rows.
inline constexpr std::size_t kParts = 5;

/// Small tables hold out several parts in turn, since one part alone is too noisy. A table with
/// very many `outputs` counts as larger, since each fold has scores for them all. So does any
/// table in a fast fit.
std::size_t count_folds(Labels rows, std::size_t outputs, const Options& options);

/// Folds that hold out random rows, random groups or, with `has_time`, the latest rows. There are
/// none if the rows or groups are too few.
std::vector<Fold> default_folds(Labels rows, std::size_t outputs, const Options& options);

/// The caller's own split: positions of training rows and of test rows, in the given order.
using GivenFold = std::pair<std::vector<RowIndex>, std::vector<RowIndex>>;

/// `given_rows` has the position that each training row was given at.
std::vector<Fold> place_folds(std::span<const GivenFold> folds,
                              std::span<const RowIndex> given_rows);

}  // namespace tabbyboost
