#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tenuis {

/// An array of equal-sized elements that either owns its memory or views memory kept elsewhere.
class Buffer {
public:
  explicit Buffer(size_t elementBytes = 1) : elementBytes_(elementBytes) {}
  /// Owns `size` uninitialised elements.
  Buffer(size_t elementBytes, int64_t size);
  static Buffer zeroed(size_t elementBytes, int64_t size);
  /// Takes over a block from `allocateBytes`.
  static Buffer adopt(size_t elementBytes, void *block, int64_t size, int64_t capacity);
  /// Views `data`, which lives as long as `keeper` does; without one, the caller sees to that.
  static Buffer view(size_t elementBytes, const void *data, int64_t size,
                     std::shared_ptr<const void> keeper = nullptr);

  Buffer(Buffer &&other) noexcept { swap(other); }
  Buffer &operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  [[nodiscard]] size_t elementBytes() const { return elementBytes_; }
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] int64_t capacity() const { return capacity_; }
  [[nodiscard]] size_t bytes() const { return static_cast<size_t>(size_) * elementBytes_; }
  [[nodiscard]] bool ownsMemory() const { return owned_; }

  /// The address of element `index`, which a negative stride makes negative. Constness is shallow,
  /// as a span's is.
  [[nodiscard]] std::byte *data(int64_t index = 0) const {
    return data_ + index * static_cast<int64_t>(elementBytes_);
  }
  template <typename T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T *>(data_), static_cast<size_t>(size_)};
  }

  /// Reads or writes a position or coordinate of any width; for code that is not hot.
  [[nodiscard]] int64_t indexAt(int64_t index) const;
  void setIndexAt(int64_t index, int64_t value) const;

  /// Makes room for `capacity` elements. A view that must grow becomes an owned copy.
  void reserve(int64_t capacity);
  /// New elements are uninitialised. Growth is geometric.
  void resize(int64_t size);
  void shrinkToFit();

  [[nodiscard]] Buffer copy() const;
  /// Gives up the owned block; the caller frees it with `freeBytes`.
  void *release();
  /// Turns an owned block into a reference-counted one, so that `share` can view it.
  void makeShareable();
  [[nodiscard]] bool isShareable() const { return keeper_ != nullptr; }
  /// Another view of the same memory that keeps it alive, if this one is shareable or has a keeper.
  [[nodiscard]] Buffer share() const { return view(elementBytes_, data_, size_, keeper_); }

private:
  void swap(Buffer &other) noexcept;

  std::byte *data_ = nullptr;
  int64_t size_ = 0, capacity_ = 0;
  size_t elementBytes_ = 1;
  bool owned_ = false;
  std::shared_ptr<const void> keeper_;
};

/// Calls `visit` with a zero of the unsigned integer type of that many bytes.
template <typename Visit>
decltype(auto) withIndexType(size_t bytes, Visit &&visit) {
  switch (bytes) {
  case 1:
    return visit(uint8_t{});
  case 2:
    return visit(uint16_t{});
  case 4:
    return visit(uint32_t{});
  default:
    return visit(uint64_t{});
  }
}

} // namespace tenuis
