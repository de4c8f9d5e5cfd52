// Tells whether a table shares many rows with another, and nothing about any one row.
//
// This is a count sketch (Charikar, Chen and Farach-Colton, 2002): each distinct row adds 1 or -1
// to one of a few counters, and the dot product of two sketches estimates the rows in common. A
// counter mixes so many rows that no single one can be found in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace tabbyboost {

using RowSketch = std::vector<std::int32_t>;

/// If the rows are a part of `all_rows`, the sketches of all the parts can be added up.
RowSketch sketch_rows(std::vector<std::uint64_t> row_hashes, std::optional<std::size_t> all_rows);

/// The sketch of both tables together.
RowSketch merge_sketches(const RowSketch& first, const RowSketch& second);

/// Whether clearly more than a tenth of the rows behind `rows` are also behind `known`.
bool shares_rows(const RowSketch& known, const RowSketch& rows);

}  // namespace tabbyboost
