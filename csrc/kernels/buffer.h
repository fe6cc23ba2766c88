#pragma once

#include <new>
#include <vector>

namespace odl {

template <class T>
struct CacheAligned {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheAligned() = default;
  template <class Other>
  CacheAligned(const CacheAligned<Other>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* data, std::size_t) { ::operator delete(data, kAlignment); }
  bool operator==(const CacheAligned&) const = default;
};

// Memory for the kernels: a vector load that straddles two cache lines costs twice as much.
template <class T = float>
using Buffer = std::vector<T, CacheAligned<T>>;

// Never shrinks, so that nothing is allocated or cleared once the buffer has been this large.
inline void make_room(Buffer<>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
}

}  // namespace odl
