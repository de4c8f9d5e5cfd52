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

LabelStore::LabelStore(const GivenLabels& given, RowSelection rows) : targets_(rows.size()) {
  const std::size_t outputs = given.baseline.size() / given.targets.size();
  baseline_.resize(outputs * size());
  std::vector<double> weights(given.weights.empty() ? 0 : size());
  for (std::size_t i = 0; i < size(); ++i) {
    targets_[i] = given.targets[rows[i]];
    if (!weights.empty()) weights[i] = given.weights[rows[i]];
    for (std::size_t output = 0; output < outputs; ++output) {
      baseline_[output * size() + i] = given.baseline[rows[i] * outputs + output];
    }
  }
  if (!weights.empty()) set_weights(weights);
}

LabelStore::LabelStore(Labels labels, std::span<const RowIndex> rows) {
  const auto copy = [&]<class T>(Planes<const T> planes, std::size_t count, Buffer<T>& buffer) {
    buffer.resize(planes.data == nullptr ? 0 : count * rows.size());
    for (std::size_t plane = 0; plane * rows.size() < buffer.size(); ++plane) {
      std::ranges::transform(rows, &buffer[plane * rows.size()],
                             [values = planes[plane]](RowIndex row) { return values[row]; });
    }
  };
  copy(Planes<const double>{labels.targets.data()}, 1, targets_);
  copy(Planes<const float>{labels.weights}, 1, weights_);
  copy(labels.baseline, labels.baseline_planes, baseline_);
}

Labels LabelStore::view() const {
  return {targets_,
          weights_.empty() ? nullptr : weights_.data(),
          {baseline_.empty() ? nullptr : baseline_.data(), size()},
          baseline_.size() / size()};
}

void LabelStore::append(const LabelStore& more) {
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
}

void LabelStore::set_weights(std::span<const double> weights) {
  weights_.resize(size(), 1);
  const double largest = std::ranges::max(weights);
  double total = 0;
  for (const double weight : weights) total += weight / largest;
  const double scale = static_cast<double>(weights.size()) / total;
  std::ranges::transform(weights, weights_.begin(), [&](double weight) {
    return static_cast<float>(weight / largest * scale);
  });
}

}  // namespace tabbyboost
