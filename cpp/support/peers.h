// The processes that each hold a share of one table's rows, and run the same fit in step.
//
// They exchange sums, so each sees the same totals and takes the same decisions. Every operation
// must be called by all of them, in the same order, on the thread that leads the fit. In a fit that
// is not shared, the operations do nothing.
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

/// All that a transport must do.
struct Transport {
  std::size_t rank = 0;
  std::size_t size = 1;
  /// Sends message i to peer i, and returns each peer's, which last until the next call. It skips
  /// `rank`.
  std::function<std::vector<std::string_view>(std::vector<std::string>)> swap;
};

/// Records for each peer, or from each.
template <class Record>
using Mail = std::vector<std::vector<Record>>;

class Peers {
 public:
  Peers() = default;
  explicit Peers(const Transport& transport) : transport_(&transport) {}

  /// True even if there is just one share.
  bool is_shared() const { return transport_ != nullptr; }
  std::size_t rank() const { return is_shared() ? transport_->rank : 0; }
  std::size_t size() const { return is_shared() ? transport_->size : 1; }

  /// Sends all the mail in one round, and replaces it by what arrives.
  template <class Record>
  void exchange(std::span<Mail<Record>> batch) const {
    if (size() == 1) return;
    std::vector<std::string> messages(size());
    for_each_list(batch, [&](std::size_t peer, const std::vector<Record>& records) {
      append_list(messages[peer], std::as_bytes(std::span(records)));
    });
    std::vector<std::string_view> unread = transport_->swap(std::move(messages));
    for_each_list(batch, [&](std::size_t peer, std::vector<Record>& records) {
      const std::span bytes = take_list(unread[peer]);
      require_agreement(bytes.size() % sizeof(Record) == 0);
      records.resize(bytes.size() / sizeof(Record));
      std::ranges::copy(bytes, std::as_writable_bytes(std::span(records)).begin());
    });
  }

  /// Combines the peers' values, always in the order of their ranks.
  template <class T, class Combine>
  [[gnu::noinline]] void reduce(std::span<T> values, const Combine& combine) const {
    if (size() == 1) return;
    // Long arrays take two rounds, in which each peer combines a part and then hands it round.
    const bool is_cut = size() > 2 && values.size_bytes() * size() > kBytesWorthTwoRounds;
    const auto part = [&](std::size_t peer) {
      const Range own = is_cut ? nth_part(peer, size(), values.size()) : Range{0, values.size()};
      return values.subspan(own.begin, own.size());
    };
    Mail<T> mail(size());
    for (std::size_t peer = 0; peer < size(); ++peer)
      mail[peer].assign(part(peer).begin(), part(peer).end());
    exchange<T>({&mail, 1});
    for (std::size_t peer = 0; peer < size(); ++peer) {
      require_agreement(mail[peer].size() == part(rank()).size());
      if (peer > 0) std::ranges::transform(mail[0], mail[peer], mail[0].begin(), combine);
    }
    if (is_cut) {
      std::fill(mail.begin() + 1, mail.end(), mail[0]);
      exchange<T>({&mail, 1});
    }
    for (std::size_t peer = 0; peer < (is_cut ? size() : 1); ++peer) {
      require_agreement(mail[peer].size() == part(peer).size());
      std::ranges::copy(mail[peer], part(peer).begin());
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

  /// The first peer gets everyone's records, in the order of their ranks. The others keep none.
  template <class Record>
  void hand_to_first(std::vector<Record>& records) const {
    if (size() == 1) return;
    Mail<Record> mail(size());
    mail[0].swap(records);
    exchange<Record>({&mail, 1});
    for (const std::vector<Record>& more : mail)
      records.insert(records.end(), more.begin(), more.end());
  }

  /// Throws std::runtime_error if they do not.
  static void require_agreement(bool do_agree);

 private:
  static constexpr std::size_t kBytesWorthTwoRounds = std::size_t{1} << 19;

  template <class Record, class Work>
  void for_each_list(std::span<Mail<Record>> batch, const Work& work) const {
    for (Mail<Record>& mail : batch) {
      for (std::size_t peer = 0; peer < size(); ++peer) {
        if (peer != rank()) work(peer, mail[peer]);
      }
    }
  }
  static void append_list(std::string& message, std::span<const std::byte> list);
  static std::span<const std::byte> take_list(std::string_view& unread);

  const Transport* transport_ = nullptr;
};

}  // namespace tabbyboost
