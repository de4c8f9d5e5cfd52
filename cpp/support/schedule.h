// A record of how a fit would be shared out, from which benchmarks/many_cores.py simulates machines
// with more cores than there are. If TABBYBOOST_SCHEDULE names a file, a pool runs all its tasks on
// one thread, and adds their times to that file.
#pragma once

#include <chrono>
#include <fstream>
#include <vector>

namespace tabbyboost {

/// The file holds doubles. For each loop, they are its number of tasks and then their seconds.
class Schedule {
 public:
  explicit Schedule(const char* path) : path_(path) {}
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule() {
    std::ofstream(path_, std::ios::binary | std::ios::app)
        .write(reinterpret_cast<const char*>(numbers_.data()),
               static_cast<std::streamsize>(numbers_.size() * sizeof(double)));
  }

  void run_loop(std::size_t count, const auto& task) {
    numbers_.push_back(static_cast<double>(count));
    auto before = std::chrono::steady_clock::now();
    for (std::size_t index = 0; index < count; ++index) {
      task(index);
      const auto now = std::chrono::steady_clock::now();
      numbers_.push_back(std::chrono::duration<double>(now - before).count());
      before = now;
    }
  }

 private:
  const char* path_;
  std::vector<double> numbers_;
};

}  // namespace tabbyboost
