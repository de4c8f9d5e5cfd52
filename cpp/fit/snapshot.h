// What a fit needs in order to go on after it was killed.
//
// Only decisions are stored: the plans, the splits, and what each grower has learned. Leaf values,
// scores and metrics follow from the splits, so a resumed fit computes them again, to the bit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "boosting/blend.h"
#include "boosting/options.h"
#include "boosting/training_set.h"

namespace tabbyboost {

struct Snapshot {
  std::string fingerprint;  ///< The caller's summary of the parameters.
  std::uint64_t data_hash = 0;
  std::vector<Plan> plans;
  std::vector<Blend::Record> records;  ///< One for each plan.
};

std::uint64_t hash_data(ThreadPool& pool, const TrainingSet& data);

std::string serialize(const Snapshot& snapshot);

/// Throws std::invalid_argument if the file is damaged, or is of other data or parameters.
Snapshot resume_snapshot(std::string_view file, const Snapshot& expected);

/// Throws std::invalid_argument unless the records suit the table, which holds the plans' formulas.
void check_records(const Snapshot& snapshot, const BinnedTable& table);

}  // namespace tabbyboost
