// The one parallel loop.
//
// A thread pool is a single OpenMP region that lasts for a whole fit or prediction. The calling
// thread leads: it runs the algorithm and posts loops. Every thread takes tasks from its own share
// of a loop first, which keeps data in one core's cache from loop to loop, and then from the
// others' shares. The leader waits for tasks, never for threads, so a thread that the system has
// descheduled holds nobody up.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "support/buffer.h"

namespace tabbyboost {

/// The `wanted` threads or, for 0, the least of the CPU affinity, the cgroup quota and OpenMP's own
/// limit, read at each call.
std::size_t thread_count(std::size_t wanted = 0);

/// Thrown by a poll or an observer when the user wants the work to stop.
struct Interrupted : std::exception {};

class Schedule;

class ThreadPool {
 public:
  /// Runs `lead` on the calling thread, with `threads - 1` helpers for its loops.
  static void run(std::size_t threads, const std::function<void(ThreadPool&)>& lead);

  /// A pool with no thread but the calling one.
  ThreadPool() : ThreadPool(1) {}

  std::size_t size() const { return shares_.size(); }

  /// Has the leader call `poll` before each of its tasks. An exception from it ends the loop.
  void set_poll(std::function<void()> poll) { poll_ = std::move(poll); }

  /// Calls `task(index, thread_index)` for each index below `count`, and rethrows a task's
  /// exception. No two tasks with the same `thread_index` run at once, so it may index scratch
  /// space.
  template <class Task>
  void for_each(std::size_t count, const Task& task) {
    if (count <= 1 || size() == 1) {
      for (std::size_t index = 0; index < count; ++index) {
        if (poll_) poll_();
        task(index, std::size_t{0});
      }
      return;
    }
    post(count, &task, [](const void* erased, std::size_t index, std::size_t thread_index) {
      (*static_cast<const Task*>(erased))(index, thread_index);
    });
  }

 private:
  using Invoker = void (*)(const void*, std::size_t, std::size_t);
  struct alignas(kCacheLine) Share {
    std::atomic<std::size_t> unclaimed = 0;
    std::size_t end = 0;
  };

  explicit ThreadPool(std::size_t threads) : shares_(threads) {}
  void post(std::size_t count, const void* task, Invoker invoke);
  void take_tasks(std::size_t thread_index);
  void help(std::size_t thread_index);
  void wake_helpers();

  std::vector<Share> shares_;
  std::function<void()> poll_;
  const void* task_ = nullptr;
  Invoker invoke_ = nullptr;
  Schedule* schedule_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> dismissed_ = false;
  alignas(kCacheLine) std::atomic<std::uint32_t> postings_ = 0;
  alignas(kCacheLine) std::atomic<std::size_t> unfinished_ = 0;
};

}  // namespace tabbyboost
