#include "support/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <thread>
#include <utility>

#include "support/range.h"
#include "support/schedule.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif
#ifndef _WIN32
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace tabbyboost {
namespace {

[[maybe_unused]] bool has_memory_limit() {
#ifdef _WIN32
  return false;
#else
  const auto is_limited = [](auto resource) {
    rlimit limit = {};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  };
  return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
#endif
}

#if defined(_OPENMP) && !defined(_WIN32)
/// Whether the process was forked before this code was loaded. Linux has a flag for a process that
/// has run no program since its fork, in the seventh field after its name.
bool was_forked_before() {
  constexpr unsigned kForkedFlag = 0x40;
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status);
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  for (int field = 0; field < 6; ++field) fields >> status;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kForkedFlag) != 0;
}

// libgomp hangs in a child that was forked after it started threads, for us or for another library.
// So children use plain threads.
bool is_forked_child = was_forked_before();
[[maybe_unused]] const int fork_watch =
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });

/// libgomp also ends the process if it cannot start a thread, which a limit on memory makes likely.
bool is_openmp_safe() { return !is_forked_child && !has_memory_limit(); }
#elif defined(_OPENMP)
bool is_openmp_safe() { return true; }
#endif

#ifdef __GLIBC__
/// A thread's first exception allocates its thread-local data, and glibc ends the process if there
/// is no memory for that. This makes the allocation at a moment of our choosing.
bool prepare_for_exceptions() noexcept {
  const volatile int in_flight = std::uncaught_exceptions();
  return in_flight == 0;
}
[[maybe_unused]] const bool is_loading_thread_prepared = prepare_for_exceptions();

/// The new thread frees a reserve, and prepares for exceptions while its starter waits. The reserve
/// is mapped, since memory that went back to the starter's heap would not serve another thread.
std::thread start_helper(const std::function<void(std::size_t)>& work, std::size_t thread_index) {
  if (!has_memory_limit()) return std::thread(work, thread_index);
  static constexpr std::size_t kReserveBytes = std::size_t{2} << 20;
  void* pages =
      mmap(nullptr, kReserveBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  std::unique_ptr<void, void (*)(void*)> reserve(pages,
                                                 [](void* start) { munmap(start, kReserveBytes); });
  const auto is_ready = std::make_shared<std::atomic<bool>>(false);
  std::thread thread([&work, thread_index, is_ready, reserve = std::move(reserve)]() mutable {
    reserve.reset();
    prepare_for_exceptions();
    *is_ready = true;
    is_ready->notify_one();
    work(thread_index);
  });
  is_ready->wait(false);
  return thread;
}
#else
std::thread start_helper(const std::function<void(std::size_t)>& work, std::size_t thread_index) {
  return std::thread(work, thread_index);
}
#endif

void launch(std::size_t threads, const std::function<void(std::size_t)>& work) {
#ifdef _OPENMP
  if (is_openmp_safe()) {
#pragma omp parallel num_threads(static_cast<int>(threads))
    work(static_cast<std::size_t>(omp_get_thread_num()));
    return;
  }
#endif
  std::vector<std::thread> helpers;
  helpers.reserve(threads);
  try {
    for (std::size_t thread_index = 1; thread_index < threads; ++thread_index)
      helpers.push_back(start_helper(work, thread_index));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer helpers will do.
  }
  work(0);
  for (std::thread& helper : helpers) helper.join();
}

/// Waits for `ready`, giving the core away once a short spin has failed. False after `patience`.
template <class Condition>
bool wait_for(const Condition& ready, std::chrono::microseconds patience) {
  constexpr int kSpins = 100;
  for (int spin = 0; spin < kSpins; ++spin) {
    if (ready()) return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
  }
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

#ifdef __linux__
/// The container's CPU quota in cores, or 0 where there is none.
std::size_t cgroup_quota() {
  long long quota = 0;
  long long period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota + period - 1) / period) : 0;
}
#endif

}  // namespace

std::size_t thread_count(std::size_t wanted) {
  if (wanted > 0) return wanted;
#ifdef _OPENMP
  auto count = static_cast<std::size_t>(omp_get_max_threads());
  // Then this thread's affinity is one core, and says nothing of the process's.
  [[maybe_unused]] const bool is_bound = omp_get_proc_bind() != omp_proc_bind_false;
#else
  std::size_t count = std::thread::hardware_concurrency();
  [[maybe_unused]] const bool is_bound = false;
#endif
#ifdef __linux__
  cpu_set_t allowed;
  if (!is_bound && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    count = std::min(count, static_cast<std::size_t>(CPU_COUNT(&allowed)));
  }
  if (const std::size_t quota = cgroup_quota(); quota > 0) count = std::min(count, quota);
#endif
  return std::max<std::size_t>(count, 1);
}

void ThreadPool::run(std::size_t threads, const std::function<void(ThreadPool&)>& lead) {
  ThreadPool pool(std::max<std::size_t>(threads, 1));
  if (pool.size() == 1) {
    lead(pool);
    return;
  }
  if (const char* path = std::getenv("TABBYBOOST_SCHEDULE")) {
    Schedule schedule(path);
    pool.schedule_ = &schedule;
    lead(pool);
    return;
  }
  std::exception_ptr failure;
  launch(threads, [&](std::size_t thread_index) {
    if (thread_index != 0) {
      pool.help(thread_index);
      return;
    }
    try {
      lead(pool);
    } catch (...) {
      failure = std::current_exception();
    }
    pool.dismissed_ = true;
    pool.wake_helpers();
  });
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::wake_helpers() {
  ++postings_;
  postings_.notify_all();
}

void ThreadPool::post(std::size_t count, const void* task, Invoker invoke) {
  if (schedule_ != nullptr)
    return schedule_->run_loop(count, [&](std::size_t index) { invoke(task, index, 0); });
  task_ = task;
  invoke_ = invoke;
  unfinished_.store(count, std::memory_order_relaxed);
  for (std::size_t thread_index = 0; thread_index < size(); ++thread_index) {
    const Range share = nth_part(thread_index, size(), count);
    shares_[thread_index].end = share.end;
    shares_[thread_index].unclaimed.store(share.size(), std::memory_order_release);
  }
  wake_helpers();
  take_tasks(0);
  const auto finished = [&] { return unfinished_.load(std::memory_order_acquire) == 0; };
  while (!wait_for(finished, std::chrono::seconds(1))) {
  }
  if (failed_) {
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadPool::take_tasks(std::size_t thread_index) {
  std::size_t done = 0;
  for (std::size_t offset = 0; offset < size(); ++offset) {
    Share& share = shares_[(thread_index + offset) % size()];
    std::size_t unclaimed = share.unclaimed.load(std::memory_order_relaxed);
    while (unclaimed > 0) {
      // A thread reads the posted loop only after it has claimed a task, and the leader posts no
      // other loop until all tasks are done. So the loop cannot change under the thread.
      if (!share.unclaimed.compare_exchange_weak(unclaimed, unclaimed - 1,
                                                 std::memory_order_acquire)) {
        continue;
      }
      try {
        if (!failed_.load(std::memory_order_relaxed)) {
          if (thread_index == 0 && poll_) poll_();
          invoke_(task_, share.end - unclaimed, thread_index);
        }
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      ++done;
      unclaimed = share.unclaimed.load(std::memory_order_relaxed);
    }
  }
  if (done > 0) unfinished_.fetch_sub(done, std::memory_order_release);
}

void ThreadPool::help(std::size_t thread_index) {
  constexpr std::chrono::microseconds kAwake(500);
  for (std::uint32_t seen = postings_; !dismissed_; seen = postings_) {
    take_tasks(thread_index);
    if (!wait_for([&] { return postings_.load() != seen; }, kAwake)) postings_.wait(seen);
  }
}

}  // namespace tabbyboost
