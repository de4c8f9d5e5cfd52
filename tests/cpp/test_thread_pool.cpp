#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "check.h"
#include "support/thread_pool.h"

using namespace tabbyboost;

namespace {

void each_task_runs_once_and_members_are_exclusive(std::size_t threads) {
  ThreadPool::run(threads, [&](ThreadPool& pool) {
    std::vector<std::atomic<bool>> busy(threads);
    for (std::size_t loop = 0; loop < 3000; ++loop) {
      std::vector<int> runs(loop % 37);
      pool.for_each(runs.size(), [&](std::size_t task, std::size_t thread_index) {
        CHECK(!busy.at(thread_index).exchange(true));
        ++runs[task];
        busy[thread_index] = false;
      });
      CHECK(runs == std::vector<int>(runs.size(), 1));
    }
  });
}

void sleeping_helpers_wake_and_work() {
  ThreadPool::run(3, [](ThreadPool& pool) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    // No task ends until all have begun, which takes three threads.
    std::atomic<int> begun = 0;
    pool.for_each(3, [&](std::size_t, std::size_t) {
      ++begun;
      while (begun < 3) std::this_thread::yield();
    });
  });
}

void exceptions_reach_the_caller() {
  bool caught = false;
  try {
    ThreadPool::run(4, [](ThreadPool& pool) {
      pool.for_each(100, [](std::size_t task, std::size_t) {
        if (task % 30 == 29) throw std::runtime_error("failed");
      });
    });
  } catch (const std::runtime_error&) {
    caught = true;
  }
  CHECK(caught);
}

}  // namespace

int main() {
  for (const std::size_t threads : {1, 2, 7})
    each_task_runs_once_and_members_are_exclusive(threads);
  sleeping_helpers_wake_and_work();
  exceptions_reach_the_caller();
}
