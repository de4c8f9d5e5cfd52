// Ordered target statistics on their own, unbinned, for use with other learners.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/column.h"
#include "data/feature.h"
#include "objective/objective.h"

namespace tabbyboost {

struct EncoderOptions {
  std::optional<double> prior;
  double prior_weight = 1;
  bool has_time = false;
  std::uint64_t seed = 0;
};

struct TargetEncoder {
  std::vector<Feature> features;
  std::vector<std::vector<double>> statistics;  ///< For each feature, by category id.
  double prior = 0;

  /// Learns from all rows, and writes each one's ordered statistics, column by column.
  static TargetEncoder fit(const Table& table, Labels labels, const EncoderOptions& options,
                           double* encoded);

  /// Writes the statistics of new rows, column by column.
  void transform(const Table& table, double* encoded) const;
};

}  // namespace tabbyboost
