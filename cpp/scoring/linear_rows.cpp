#include "scoring/linear_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/read_cell.h"

namespace tabbyboost {

TfIdfRows::TfIdfRows(const TermRows& terms, std::span<const float> rarities)
    : terms_(terms), rarities_(rarities), scales_(terms.size()) {
  for (std::size_t row = 0; row < terms.size(); ++row) {
    double rarity = 0;
    for (const Term term : terms[row]) rarity += rarities[term];
    scales_[row] = rarity > 0 ? static_cast<float>(1 / std::sqrt(rarity)) : 0;
    values_ += terms[row].size();
  }
}

VectorRows::VectorRows(const Column& column, RowSelection rows, std::size_t dimension)
    : centres_(dimension), factors_(dimension), is_empty_(rows.size(), true) {
  require_memory(4.0 * static_cast<double>(rows.size()) * static_cast<double>(dimension),
                 "a column of vectors");
  values_.assign(rows.size() * dimension, NAN);
  std::vector<float> storage;
  for (std::size_t row = 0; row < size(); ++row) {
    const std::span given = vector_of(cell_at(column, rows[row]), storage);
    std::copy_n(given.begin(), std::min(given.size(), dimension), &values_[row * dimension]);
  }
  measure_dimensions();
  for (std::size_t row = 0; row < size(); ++row) {
    for (std::size_t index = 0; index < dimension; ++index) {
      float& value = values_[row * dimension + index];
      if (!std::isnan(value)) is_empty_[row] = false;
      value = std::isnan(value)
                  ? 0
                  : static_cast<float>((double{value} - centres_[index]) * factors_[index]);
    }
  }
}

void VectorRows::measure_dimensions() {
  const auto means_of = [&](const auto& measure) {
    std::vector<double> sums(width());
    std::vector<double> counts(width());
    for (std::size_t row = 0; row < size(); ++row) {
      visit(row, [&](std::size_t index, float value) {
        sums[index] += std::isnan(value) ? 0 : measure(index, value);
        counts[index] += std::isnan(value) ? 0 : 1;
      });
    }
    for (std::size_t index = 0; index < width(); ++index)
      sums[index] /= std::max(counts[index], 1.0);
    return sums;
  };
  const std::vector<double> means = means_of([](std::size_t, double value) { return value; });
  const std::vector<double> variances = means_of([&](std::size_t index, double value) {
    return (value - means[index]) * (value - means[index]);
  });
  for (std::size_t index = 0; index < width(); ++index) {
    centres_[index] = static_cast<float>(means[index]);
    const double factor = 1 / std::sqrt(variances[index] * static_cast<double>(width()));
    factors_[index] = factor < std::numeric_limits<float>::max() ? static_cast<float>(factor) : 0;
  }
}

std::uint64_t VectorRows::hash(std::size_t row) const {
  return hash_text(
      {reinterpret_cast<const char*>(&values_[row * width()]), width() * sizeof(float)});
}

}  // namespace tabbyboost
