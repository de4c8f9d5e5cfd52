#include "objective/label_store.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tabbyboost {

PresentRows::PresentRows(std::size_t rows, std::span<const double> weights) : count_(rows) {
  if (rows == 0 || (!weights.empty() && weights.size() != rows)) {
    throw std::invalid_argument("a table needs rows, and a weight for each");
  }
  if (std::ranges::count(weights, 0) == 0) return;
  for (RowIndex row = 0; row < rows; ++row) {
    if (weights[row] > 0) list_.push_back(row);
  }
  count_ = list_.size();
  if (count_ == 0) throw std::invalid_argument("the weight of every row is zero");
}

LabelStore::LabelStore(const GivenLabels& given, RowSelection rows, Workers workers)
    : size_(rows.size()), workers_(workers) {
  const auto copy = [&, given_rows = given.targets.size() / given.target_count](const auto& by_row,
                                                                                auto& planes) {
    const std::size_t count = by_row.size() / given_rows;
    planes.resize(count * size_);
    for (std::size_t plane = 0; plane < count; ++plane) {
      for (std::size_t i = 0; i < size_; ++i)
        planes[plane * size_ + i] = by_row[rows[i] * count + plane];
    }
  };
  Buffer<double> weights;
  copy(given.targets, targets_);
  copy(given.weights, weights);
  copy(given.baseline, baseline_);
  copy(given.groups, groups_);
  if (!weights.empty()) set_weights(weights);
}

LabelStore::LabelStore(Labels labels, std::span<const RowIndex> rows)
    : size_(rows.size()), workers_(labels.workers) {
  const auto copy = [&]<class T>(Planes<const T> planes, std::size_t count, Buffer<T>& buffer) {
    buffer.resize(planes.data == nullptr ? 0 : count * rows.size());
    for (std::size_t plane = 0; plane * rows.size() < buffer.size(); ++plane) {
      std::ranges::transform(rows, &buffer[plane * rows.size()],
                             [values = planes[plane]](RowIndex row) { return values[row]; });
    }
  };
  copy(Planes<const double>{labels.targets.data(), labels.target_stride}, labels.target_count,
       targets_);
  copy(Planes<const GroupId>{labels.groups}, 1, groups_);
  copy(Planes<const float>{labels.weights}, 1, weights_);
  copy(labels.baseline, labels.baseline_planes, baseline_);
}

Labels LabelStore::view() const {
  const auto or_null = [](const auto& buffer) { return buffer.empty() ? nullptr : buffer.data(); };
  return {{targets_.data(), size_},    or_null(weights_),        targets_.size() / size_, size_,
          {or_null(baseline_), size_}, baseline_.size() / size_, or_null(groups_),        workers_};
}

void LabelStore::append(const LabelStore& more) {
  if (more.view().target_count != view().target_count) {
    throw std::invalid_argument("eval_set must have as many targets in a row as y");
  }
  const std::size_t first = size();
  const std::size_t rows = first + more.size();
  const auto join = [&]<class T>(Buffer<T>& own, const Buffer<T>& added, T absent) {
    Buffer<T> joined(std::max(own.size() / first, added.size() / more.size()) * rows, absent);
    for (std::size_t plane = 0; plane * rows < joined.size(); ++plane) {
      if (!own.empty()) std::copy_n(&own[plane * first], first, &joined[plane * rows]);
      if (plane * more.size() >= added.size()) continue;
      std::copy_n(&added[plane * more.size()], more.size(), &joined[plane * rows + first]);
    }
    own = std::move(joined);
  };
  join(targets_, more.targets_, 0.0);
  join(weights_, more.weights_, 1.0F);
  join(baseline_, more.baseline_, 0.0);
  if (!groups_.empty()) join(groups_, more.groups_, GroupId{0});
  size_ = rows;
}

void LabelStore::set_weights(std::span<const double> weights) {
  weights_.resize(size(), 1);
  const double largest = workers_.greatest(std::ranges::max(weights));
  double total = 0;
  for (const double weight : weights) total += weight / largest;
  // Rounded, so that the order of the sum leaves no trace in the weights.
  const auto scale =
      static_cast<float>(workers_.ratio_of_totals(static_cast<double>(weights.size()), total));
  std::ranges::transform(weights, weights_.begin(), [&](double weight) {
    return static_cast<float>(weight / largest * scale);
  });
}

}  // namespace tabbyboost
