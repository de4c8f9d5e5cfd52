// Labels that own their memory.
#pragma once

#include <cstddef>
#include <span>

#include "data/column.h"
#include "objective/labels.h"
#include "support/buffer.h"

namespace tabbyboost {

/// Labels as the caller has them. All are finite; no weight is negative, and not all are zero.
struct GivenLabels {
  std::span<const double> targets;        ///< By row, then target.
  std::span<const double> weights = {};   ///< Empty if all are 1.
  std::span<const double> baseline = {};  ///< By row, then output; may be empty.
  std::span<const GroupId> groups = {};   ///< Below the number of rows; may be empty.
  std::size_t target_count = 1;
};

struct LabelledTable {
  const Table* table = nullptr;
  GivenLabels labels;
};

/// The rows of positive weight. The others are absent from everything.
class PresentRows {
 public:
  PresentRows(std::size_t rows, std::span<const double> weights);

  RowSelection selection() const { return {{0, count_}, list_.empty() ? nullptr : list_.data()}; }

 private:
  std::size_t count_;
  std::vector<RowIndex> list_;
};

class LabelStore {
 public:
  LabelStore() = default;
  /// The labels of some rows, with the weights scaled to mean 1.
  LabelStore(const GivenLabels& given, RowSelection rows, Workers workers = {});
  /// A copy of the listed rows, in that order.
  LabelStore(Labels labels, std::span<const RowIndex> rows);

  Labels view() const;
  std::size_t size() const { return size_; }

  void append(const LabelStore& more);
  /// Gives the first rows these weights, scaled to mean 1.
  void set_weights(std::span<const double> weights);

 private:
  std::size_t size_ = 0;
  Workers workers_;
  Buffer<GroupId> groups_;
  Buffer<double> targets_;
  Buffer<float> weights_;
  Buffer<double> baseline_;
};

}  // namespace tabbyboost
