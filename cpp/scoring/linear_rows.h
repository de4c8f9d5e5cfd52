// Text and vectors as the `Rows` of a `CrossFit`.
//
// `visit(row, work)` calls `work(index, x)` for each of a row's values, of which all rows together
// have `values()`. Under the priors, a typical row's score has the variance 1.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "scoring/term_rows.h"

namespace tabbyboost {

/// Each row is scaled to unit length. A term's inverse document frequency is in its prior, so a
/// coefficient includes it.
class TfIdfRows {
 public:
  static constexpr bool kHasTerms = true;

  TfIdfRows(const TermRows& terms, std::span<const float> rarities);

  std::size_t size() const { return scales_.size(); }
  std::size_t width() const { return rarities_.size(); }
  std::size_t values() const { return values_; }
  bool is_empty(std::size_t row) const { return scales_[row] == 0; }
  float prior_variance(std::size_t term) const { return rarities_[term]; }
  std::uint64_t hash(std::size_t row) const { return terms_.hash(row); }
  /// From a coefficient to a scorer's weight.
  float factor(std::size_t /*term*/) const { return 1; }

  void visit(std::size_t row, const auto& work) const {
    const float scale = scales_[row];
    for (const Term term : terms_[row]) work(term, scale);
  }

 private:
  const TermRows& terms_;
  std::span<const float> rarities_;
  std::vector<float> scales_;
  std::size_t values_ = 0;
};

/// Each dimension is centred and scaled. A missing value is at the centre.
class VectorRows {
 public:
  static constexpr bool kHasTerms = false;

  VectorRows(const Column& column, RowSelection rows, std::size_t dimension);

  std::size_t size() const { return is_empty_.size(); }
  std::size_t width() const { return centres_.size(); }
  std::size_t values() const { return values_.size(); }
  bool is_empty(std::size_t row) const { return is_empty_[row]; }
  float prior_variance(std::size_t /*index*/) const { return 1; }
  std::uint64_t hash(std::size_t row) const;
  float factor(std::size_t index) const { return factors_[index]; }
  const std::vector<float>& centres() const { return centres_; }

  void visit(std::size_t row, const auto& work) const {
    const float* own = &values_[row * width()];
    for (std::size_t index = 0; index < width(); ++index) work(index, own[index]);
  }

 private:
  void measure_dimensions();

  Buffer<float> values_;
  std::vector<float> centres_;
  std::vector<float> factors_;
  std::vector<bool> is_empty_;
};

}  // namespace tabbyboost
