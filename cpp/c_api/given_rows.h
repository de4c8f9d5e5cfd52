// The rows that a caller of the C API hands over, as cells or as a table.
#pragma once

#include <cstddef>
#include <vector>

#include "data/column.h"
#include "model/model.h"
#include "predict/row_call.h"

namespace tabbyboost {

/// Errors are std::invalid_argument, and name the feature and the row.
struct GivenRows {
  const Model& model;
  const double* numbers;
  const char* const* strings;
  std::size_t rows;
  std::size_t width;

  Cell cell(std::size_t row, std::size_t feature) const;
  Table table() const;

 private:
  const char* text(std::size_t row, std::size_t feature) const {
    return strings == nullptr ? nullptr : strings[row * width + feature];
  }
  bool has_text(std::size_t feature) const;
};

}  // namespace tabbyboost
