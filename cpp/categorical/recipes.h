// Which statistics a projection gets, and how they are binned.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "categorical/ordered_sums.h"
#include "categorical/projection.h"
#include "model/model.h"
#include "objective/objective.h"

namespace tabbyboost {

inline constexpr std::size_t kStatisticBins = 32;
/// Each target has a statistic for each of this many priors.
inline constexpr std::size_t kPriorCount = 2;

/// Names one of a projection's columns.
struct StatisticId {
  bool is_count = false;
  std::uint32_t target = 0;   ///< The class, or which of several targets.
  std::uint32_t variant = 0;  ///< Which of the priors.

  auto operator<=>(const StatisticId&) const = default;
};

/// The whole-table constants of the statistics: priors and bins.
class Recipes {
 public:
  Recipes(Labels labels, const Objective& objective);

  bool has_groups() const { return labels_.groups != nullptr; }
  std::size_t target_count() const { return targets_.size(); }
  /// The targets whose statistics bear on these outputs, of which there is at least one.
  std::vector<std::size_t> targets_for(std::vector<std::size_t> outputs) const;
  std::size_t variant_count() const { return targets_.front().grids.size(); }

  /// Adds to the totals of a target, centred on its prior and scaled to variance 1. If `earlier`
  /// is given, it gets each row's total from before that row in `order`.
  void sum_target(std::size_t target, std::span<const RowIndex> order, RowIds rows,
                  CategoryTotal* totals, CategorySum* earlier) const;

  /// Replaces the weights in `totals` by numbers of rows. A row's count includes the row itself, so
  /// a sum of weights could give away its label, as it would with class weights.
  void count_rows(RowIds rows, CategoryTotal* totals) const;

  void bin_target(StatisticId statistic, const CategorySum* sums, std::size_t count,
                  std::uint8_t* bins) const;
  /// Bins counts, after adding `added` to those of rare categories.
  void bin_counts(const CategorySum* sums, std::size_t count, float added,
                  std::uint8_t* bins) const;
  /// Bins a statistic for rows that are not among the training rows. Such a row adds itself to a
  /// small count, as each training row does.
  void bin_for_new_rows(StatisticId statistic, const CategorySum* sums, std::size_t count,
                        std::uint8_t* bins) const;

  /// The recipe for the model. Border i of it lies above bin `cuts[i]`.
  Statistic describe(StatisticId statistic, std::span<const std::uint16_t> cuts) const;

 private:
  struct Target {
    Moments moments;
    std::vector<StatisticGrid> grids;
  };
  void add_target(Moments moments);

  Labels labels_;
  StatisticKind kind_;  ///< Of the statistics that are not counts.
  std::optional<WildTargets> wild_;
  std::vector<Target> targets_;
  float count_scale_;
};

}  // namespace tabbyboost
