// The workers of a distributed fit: processes that each hold a share of one table's rows, and run
// the same fit in step.
//
// They exchange sums, so each sees the same totals and takes the same decisions. Every operation
// must be called by all of them, in the same order, on the thread that leads the fit. In a fit that
// is not distributed, the operations do nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/range.h"

namespace tabbyboost {

/// How workers reach each other. The caller supplies it, so the core knows nothing of networks.
struct Transport {
  std::size_t rank = 0;
  std::size_t size = 1;
  /// Sends message i to worker i, and returns the message from each worker. Those stay valid until
  /// the next call. The entry at this worker's own `rank` is skipped.
  std::function<std::vector<std::string_view>(std::vector<std::string>)> swap;
};

/// Records for each worker, or from each.
template <class Record>
using RecordsByWorker = std::vector<std::vector<Record>>;

class Workers {
 public:
  Workers() = default;
  explicit Workers(const Transport& transport) : transport_(&transport) {}

  /// Whether the fit is distributed, even if over a single worker.
  bool is_distributed() const { return transport_ != nullptr; }
  std::size_t rank() const { return is_distributed() ? transport_->rank : 0; }
  std::size_t size() const { return is_distributed() ? transport_->size : 1; }

  /// Sends each worker its records from the whole batch in one round, and replaces them by the
  /// records that arrive from that worker.
  template <class Record>
  void exchange(std::span<RecordsByWorker<Record>> batch) const {
    if (size() == 1) return;
    std::vector<std::string> messages(size());
    for_each_list(batch, [&](std::size_t worker, const std::vector<Record>& records) {
      append_list(messages[worker], std::as_bytes(std::span(records)));
    });
    std::vector<std::string_view> unread = transport_->swap(std::move(messages));
    for_each_list(batch, [&](std::size_t worker, std::vector<Record>& records) {
      const std::span bytes = take_list(unread[worker]);
      require_agreement(bytes.size() % sizeof(Record) == 0);
      records.resize(bytes.size() / sizeof(Record));
      std::ranges::copy(bytes, std::as_writable_bytes(std::span(records)).begin());
    });
  }

  /// Combines the workers' values, always in the order of their ranks.
  template <class T, class Combine>
  [[gnu::noinline]] void reduce(std::span<T> values, const Combine& combine) const {
    if (size() == 1) return;
    // Long arrays take two rounds, in which each worker combines a part and then hands it round.
    const bool is_cut = size() > 2 && values.size_bytes() * size() > kBytesWorthTwoRounds;
    const auto part = [&](std::size_t worker) {
      const Range own = is_cut ? nth_part(worker, size(), values.size()) : Range{0, values.size()};
      return values.subspan(own.begin, own.size());
    };
    RecordsByWorker<T> by_worker(size());
    for (std::size_t worker = 0; worker < size(); ++worker)
      by_worker[worker].assign(part(worker).begin(), part(worker).end());
    exchange<T>({&by_worker, 1});
    for (std::size_t worker = 0; worker < size(); ++worker) {
      require_agreement(by_worker[worker].size() == part(rank()).size());
      if (worker > 0)
        std::ranges::transform(by_worker[0], by_worker[worker], by_worker[0].begin(), combine);
    }
    if (is_cut) {
      std::fill(by_worker.begin() + 1, by_worker.end(), by_worker[0]);
      exchange<T>({&by_worker, 1});
    }
    for (std::size_t worker = 0; worker < (is_cut ? size() : 1); ++worker) {
      require_agreement(by_worker[worker].size() == part(worker).size());
      std::ranges::copy(by_worker[worker], part(worker).begin());
    }
  }

  template <class Values>
  void add_up(Values&& values) const {
    reduce(std::span(values.data(), values.size()), std::plus{});
  }
  template <class T>
  T total(T value) const {
    reduce(std::span(&value, 1), std::plus{});
    return value;
  }
  template <class T>
  T greatest(T value) const {
    reduce(std::span(&value, 1), [](T a, T b) { return std::max(a, b); });
    return value;
  }
  double ratio_of_totals(double numerator, double denominator) const {
    std::array both = {numerator, denominator};
    add_up(both);
    return both[0] / both[1];
  }
  bool any(bool is_true) const { return greatest(is_true ? 1 : 0) != 0; }

  /// The first worker gets everyone's records, in the order of their ranks. The others keep none.
  template <class Record>
  void hand_to_first(std::vector<Record>& records) const {
    if (size() == 1) return;
    RecordsByWorker<Record> by_worker(size());
    by_worker[0].swap(records);
    exchange<Record>({&by_worker, 1});
    for (const std::vector<Record>& more : by_worker)
      records.insert(records.end(), more.begin(), more.end());
  }

  /// Throws std::runtime_error unless `do_agree`, which tells whether the workers are still in
  /// step.
  static void require_agreement(bool do_agree);

 private:
  static constexpr std::size_t kBytesWorthTwoRounds = std::size_t{1} << 19;

  template <class Record, class Work>
  void for_each_list(std::span<RecordsByWorker<Record>> batch, const Work& work) const {
    for (RecordsByWorker<Record>& by_worker : batch) {
      for (std::size_t worker = 0; worker < size(); ++worker) {
        if (worker != rank()) work(worker, by_worker[worker]);
      }
    }
  }
  static void append_list(std::string& message, std::span<const std::byte> list);
  static std::span<const std::byte> take_list(std::string_view& unread);

  const Transport* transport_ = nullptr;
};

}  // namespace tabbyboost
