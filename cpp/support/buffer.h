// Arrays for row-sized data: aligned to cache lines, and not filled with zeros on growth.
#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace tabbyboost {

inline constexpr std::size_t kCacheLine = 64;

/// Throws std::invalid_argument if the machine has less memory than `bytes`. The system might grant
/// such an allocation, and then kill the process when it is used.
void require_memory(double bytes, const char* purpose);

void* allocate_buffer(std::size_t bytes);
void release_buffer(void* memory, std::size_t bytes) noexcept;

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class Other>
  explicit BufferAllocator(const BufferAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_buffer(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept {
    release_buffer(memory, count * sizeof(T));
  }
  template <class Element>
  void construct(Element* place) {
    ::new (static_cast<void*>(place)) Element;
  }
  bool operator==(const BufferAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// Makes room for `count` elements of scratch space; what the buffer held is lost if it grows.
template <class T>
T* scratch(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) {
    buffer = {};
    buffer.shrink_to_fit();
    buffer.resize(count + count / 16);  // The slack spares regrowth when sizes wander.
  }
  return buffer.data();
}

/// Like `scratch`, for users that find the space zeroed and leave it zeroed.
template <class T>
T* zeroed_scratch(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) buffer.assign(count, T{});
  return buffer.data();
}

}  // namespace tabbyboost
