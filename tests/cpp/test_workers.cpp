// Threads stand in for workers. What they compute together must equal what one table would give.
#include <barrier>
#include <string>
#include <thread>
#include <vector>

#include "categorical/statistic_store.h"
#include "check.h"

using namespace tabbyboost;

namespace {

void run_workers(std::size_t size, const std::function<void(Workers)>& work) {
  std::vector<std::vector<std::string>> sent(size);
  std::barrier meeting(static_cast<std::ptrdiff_t>(size));
  std::vector<std::thread> threads;
  for (std::size_t rank = 0; rank < size; ++rank) {
    threads.emplace_back([&, rank] {
      const auto swap = [&](std::vector<std::string> messages) {
        meeting.arrive_and_wait();  // All have read the last round.
        sent[rank] = std::move(messages);
        meeting.arrive_and_wait();
        std::vector<std::string_view> received;
        for (const auto& from_worker : sent) received.emplace_back(from_worker[rank]);
        return received;
      };
      const Transport transport{rank, size, swap};
      work(Workers(transport));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void sums_are_exact(std::size_t size, std::size_t count) {
  run_workers(size, [=](Workers workers) {
    std::vector<std::uint64_t> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = i * (workers.rank() + 1);
    workers.add_up(values);
    for (std::size_t i = 0; i < count; ++i) CHECK(values[i] == i * size * (size + 1) / 2);
    CHECK(workers.greatest(workers.rank()) == size - 1);
    std::vector<std::size_t> ranks(workers.rank(), workers.rank());
    workers.hand_to_first(ranks);
    CHECK(ranks.size() == (workers.rank() == 0 ? size * (size - 1) / 2 : 0));
    CHECK(std::ranges::is_sorted(ranks));
  });
}

constexpr std::size_t kRows = 600;
constexpr CategoryId kLevels = 40;

/// Two columns and a target whose sums are exact in float32, so that no order changes a bin.
struct Rows {
  std::vector<CategoryId> ids[2];
  std::vector<double> targets;
};

/// The bins of a pair's mean and count for some rows, in the order of `permutation`.
std::vector<int> bins_of(const Rows& all, const std::vector<RowIndex>& rows, Workers workers,
                         std::size_t permutation) {
  std::vector<Feature> features(2);
  BinnedTable table{features, std::vector<BinnedColumn>(2), rows.size(), rows.size(), workers};
  std::vector<double> targets;
  for (std::size_t column = 0; column < 2; ++column) {
    for (CategoryId id = 1; id <= kLevels; ++id) features[column].levels.insert(std::to_string(id));
    for (const RowIndex row : rows) table.columns[column].ids.push_back(all.ids[column][row]);
  }
  for (const RowIndex row : rows) targets.push_back(all.targets[row]);
  const Labels labels{.targets = targets, .workers = workers};
  const Recipes recipes(labels, *make_objective("RMSE", 0, labels));
  const std::vector<Permutation> orders(2, identity_permutation(rows.size()));
  const IdCombiner combiner(table);
  ThreadPool pool;
  StatisticStore store(pool, table, combiner, recipes, orders, 0);
  StatisticStore::Entry& pair = store.extension(store.single(0), 1);
  store.fill({{{&pair, 0, permutation}}});
  std::vector<int> bins;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto bin = [&](StatisticId statistic) {
      return static_cast<const std::uint8_t*>(store.column(pair, statistic, permutation).data)[row];
    };
    bins.push_back(bin({}) + 256 * bin({.is_count = true}) +
                   65536 * static_cast<int>(pair.distinct));
  }
  return bins;
}

void statistics_are_those_of_the_shares_in_a_row() {
  Rows all;
  Random random(3);
  for (std::size_t row = 0; row < kRows; ++row) {
    all.ids[0].push_back(static_cast<CategoryId>(1 + random.below(kLevels)));
    all.ids[1].push_back(static_cast<CategoryId>(1 + random.below(3) + row / 300));
    all.targets.push_back(row % 2 == 0 ? 1 : -1);
  }
  random.shuffle(std::span(all.targets));
  std::vector<std::vector<RowIndex>> shares(3);
  for (RowIndex row = 0; row < kRows; ++row) shares[(row > 4) + (row > 400)].push_back(row);

  std::vector<std::vector<std::size_t>> matching_orders;
  for (std::size_t permutation = 0; permutation < 2; ++permutation) {
    std::vector<std::vector<int>> found(3);
    run_workers(3, [&](Workers workers) {
      found[workers.rank()] = bins_of(all, shares[workers.rank()], workers, permutation);
    });
    std::vector<std::size_t> order = {0, 1, 2};
    do {
      std::vector<RowIndex> rows;
      std::vector<int> joined;
      for (const std::size_t rank : order) {
        rows.insert(rows.end(), shares[rank].begin(), shares[rank].end());
        joined.insert(joined.end(), found[rank].begin(), found[rank].end());
      }
      if (joined == bins_of(all, rows, {}, 0)) matching_orders.push_back(order);
    } while (std::ranges::next_permutation(order).found);
    CHECK(matching_orders.size() == permutation + 1);
  }
  CHECK(matching_orders[0] != matching_orders[1]);
}

}  // namespace

int main() {
  for (const std::size_t size : {1, 2, 5}) {
    for (const std::size_t count : {0, 3, 100001}) sums_are_exact(size, count);
  }
  statistics_are_those_of_the_shares_in_a_row();
}
