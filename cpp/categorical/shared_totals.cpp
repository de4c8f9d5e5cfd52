#include "categorical/shared_totals.h"

#include <algorithm>
#include <numeric>

#include "support/key_index.h"
#include "support/random.h"

namespace tabbyboost {
namespace {

#pragma pack(push, 4)
struct Report {
  std::uint64_t key;
  CategorySum sum;
  RowIndex count;
};
#pragma pack(pop)

struct Answer {
  CategorySum earlier;
  CategorySum whole;
  float count;  ///< Negative for the worker that keeps the key.
};

CategoryTotal to_total(CategorySum sum) { return CategoryTotal{sum.target, sum.weight}; }

std::size_t owner_of(std::uint64_t key, std::size_t workers) {
  return (mix_bits(key) >> 32) * workers >> 32;
}

/// The order in which a permutation runs through the workers. Each odd permutation reverses the one
/// before it, so that even two workers take turns at going first.
std::vector<std::size_t> worker_order(std::size_t permutation, std::size_t workers) {
  std::vector<std::size_t> order(workers);
  std::iota(order.begin(), order.end(), std::size_t{0});
  Random(permutation / 2).shuffle(std::span(order));
  if (permutation % 2 == 1) std::ranges::reverse(order);
  return order;
}

RecordsByWorker<Report> write_reports(const KeyedTotals& own, std::size_t workers) {
  RecordsByWorker<Report> reports(workers);
  for (auto& list : reports) list.reserve(own.keys.size() / workers * 9 / 8);
  for (std::size_t id = 0; id < own.keys.size(); ++id) {
    if (own.keys[id] == kNoKey) continue;
    reports[owner_of(own.keys[id], workers)].push_back(
        {own.keys[id], to_sum(own.totals[id]), static_cast<RowIndex>(own.counts[id])});
  }
  return reports;
}

/// Run by the owner of some keys. Each report gets an answer at the same position, and each worker
/// gets one more answer at the end, whose count is the number of the owner's keys.
RecordsByWorker<Answer> answer_reports(const RecordsByWorker<Report>& reports,
                                       std::size_t permutation) {
  struct Account {
    CategoryTotal total = {};
    double count = 0;
    std::uint32_t keeper = 0;
    std::uint32_t best_draw = 0;
  };
  std::size_t longest = 0;
  for (const auto& list : reports) longest = std::max(longest, list.size());
  KeyIndex index(longest + longest / 2);
  std::vector<Account> accounts;
  accounts.reserve(2 * longest);
  RecordsByWorker<std::uint32_t> positions(reports.size());
  RecordsByWorker<Answer> answers(reports.size());
  for (const std::size_t worker : worker_order(permutation, reports.size())) {
    positions[worker].reserve(reports[worker].size());
    answers[worker].reserve(reports[worker].size() + 1);
    for (const Report report : reports[worker]) {
      positions[worker].push_back(index.insert(report.key) - 1);
      if (index.size() > accounts.size()) accounts.emplace_back();
      Account& account = accounts[positions[worker].back()];
      answers[worker].push_back({to_sum(account.total), {}, 0});
      account.total += to_total(report.sum);
      account.count += report.count;
      const auto draw = static_cast<std::uint32_t>(mix_bits(report.key * reports.size() + worker));
      if (report.count == 0 || draw < account.best_draw) continue;
      account.best_draw = draw;
      account.keeper = static_cast<std::uint32_t>(worker);
    }
  }
  const auto distinct = static_cast<float>(
      std::ranges::count_if(accounts, [](const Account& account) { return account.count > 0; }));
  for (std::size_t worker = 0; worker < reports.size(); ++worker) {
    for (std::size_t place = 0; place < answers[worker].size(); ++place) {
      const Account& account = accounts[positions[worker][place]];
      answers[worker][place].whole = to_sum(account.total);
      answers[worker][place].count =
          static_cast<float>(account.keeper == worker ? -account.count : account.count);
    }
    answers[worker].push_back({{}, {}, distinct});
  }
  return answers;
}

void read_answers(const RecordsByWorker<Answer>& answers, KeyedTotals& own) {
  own.earlier.assign(own.keys.size(), CategoryTotal{});
  own.is_kept.assign(own.keys.size(), 0);
  std::vector<std::size_t> places(answers.size());
  for (std::size_t id = 0; id < own.keys.size(); ++id) {
    if (own.keys[id] == kNoKey) continue;
    const std::size_t owner = owner_of(own.keys[id], answers.size());
    const Answer& answer = answers[owner].at(places[owner]++);
    own.earlier[id] = to_total(answer.earlier);
    own.totals[id] = to_total(answer.whole);
    own.counts[id] = std::abs(answer.count);
    own.is_kept[id] = answer.count < 0 ? 1 : 0;
  }
  own.distinct = 0;
  for (std::size_t owner = 0; owner < answers.size(); ++owner)
    own.distinct += static_cast<std::size_t>(answers[owner].at(places[owner]).count);
}

void keep_all(KeyedTotals& own) {
  own.earlier.assign(own.keys.size(), CategoryTotal{});
  own.is_kept.resize(own.keys.size());
  std::ranges::transform(own.counts, own.is_kept.begin(), [](double count) { return count > 0; });
  own.distinct = static_cast<std::size_t>(std::ranges::count(own.is_kept, 1));
}

}  // namespace

void share_totals(ThreadPool& pool, Workers workers, std::span<KeyedTotals> batch) {
  const auto for_each = [&](const auto& work) {
    pool.for_each(batch.size(), [&](std::size_t index, std::size_t) { work(index); });
  };
  if (workers.size() == 1) return for_each([&](std::size_t index) { keep_all(batch[index]); });
  std::vector<RecordsByWorker<Report>> reports(batch.size());
  std::vector<RecordsByWorker<Answer>> answers(batch.size());
  for_each(
      [&](std::size_t index) { reports[index] = write_reports(batch[index], workers.size()); });
  workers.exchange<Report>(reports);
  for_each([&](std::size_t index) {
    answers[index] = answer_reports(reports[index], batch[index].permutation);
    reports[index] = {};
  });
  workers.exchange<Answer>(answers);
  for_each([&](std::size_t index) { read_answers(answers[index], batch[index]); });
}

}  // namespace tabbyboost
