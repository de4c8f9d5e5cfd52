#include "support/buffer.h"

#include <cmath>
#include <stdexcept>
#include <string>

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifndef _WIN32
#include <unistd.h>
#endif

namespace tabbyboost {

#ifdef __linux__
// Large arrays are mapped directly: huge pages make their first touch and random access much
// cheaper, and unmapping gives the memory back at once.
constexpr std::size_t kMappedBytes = std::size_t{2} << 20;
#endif

void require_memory([[maybe_unused]] double bytes, [[maybe_unused]] const char* purpose) {
#ifndef _WIN32  // Windows refuses memory that it could not provide.
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (installed <= 0 || bytes <= installed) return;
  const auto gigabytes = [](double size) {
    return std::to_string(std::llround(size / 1e9)) + " GB";
  };
  throw std::invalid_argument(std::string(purpose) + " would take " + gigabytes(bytes) +
                              ", and this machine has " + gigabytes(installed));
#endif
}

void* allocate_buffer(std::size_t bytes) {
#ifdef __linux__
  if (bytes >= kMappedBytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }
#endif
  return ::operator new(bytes, std::align_val_t{kCacheLine});
}

void release_buffer(void* memory, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef __linux__
  if (bytes >= kMappedBytes) {
    munmap(memory, bytes);
    return;
  }
#endif
  ::operator delete(memory, std::align_val_t{kCacheLine});
}

}  // namespace tabbyboost
