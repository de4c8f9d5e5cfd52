// Ways to hold out rows that are unlike the rest.
//
// Rows may be related: visits of a patient, snapshots of a customer, overlapping windows, copies. A
// row that is held out at random then has relatives in training, and memorising looks like skill.
// Related rows tend to be near each other in the table, or similar, or equal in some fine-grained
// column. So each way here cuts the rows into units of one of those kinds, and holds out whole
// units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "boosting/training_set.h"
#include "fit/auto/folds.h"

namespace tabbyboost {

class UnlikeRows {
 public:
  /// `given_rows` has the position that each training row was given at.
  UnlikeRows(ThreadPool& pool, const TrainingSet& data, std::span<const RowIndex> given_rows,
             std::size_t classes, std::uint64_t seed);

  /// The number of ways that suit the table. A lookup table has none.
  std::size_t size() const { return ways_.size(); }
  /// What a way holds out, in words.
  std::string_view name(std::size_t way) const { return ways_[way].name; }

  /// One of `count` parts of the rows, where `count` is `kParts` or twice that. The mask is empty
  /// if the part has too few rows.
  RowMask part(std::size_t way, std::size_t index, std::size_t count) const;

 private:
  struct Way {
    std::string_view name;
    std::vector<std::uint8_t> slices;  ///< By row.
  };

  void add_way(std::string_view name, std::span<const std::uint32_t> units, std::size_t count,
               Random random);
  void keep_known_values(RowMask& held_out) const;

  const BinnedTable& table_;
  Labels labels_;
  std::size_t all_rows_;
  std::size_t classes_;
  std::vector<Way> ways_;
};

}  // namespace tabbyboost
