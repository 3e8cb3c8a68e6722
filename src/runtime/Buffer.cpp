#include "runtime/Buffer.h"

#include "runtime/Interrupt.h"
#include "runtime/Memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tenuis {
namespace {

size_t bytesFor(int64_t size, size_t elementBytes) {
  return static_cast<size_t>(multiplyCounts(size, static_cast<int64_t>(elementBytes)));
}

} // namespace

Buffer::Buffer(size_t elementBytes, int64_t size)
    : Buffer(adopt(elementBytes, allocateBytes(bytesFor(size, elementBytes)), size, size)) {}

Buffer Buffer::zeroed(size_t elementBytes, int64_t size) {
  return adopt(elementBytes, allocateZeroedBytes(bytesFor(size, elementBytes)), size, size);
}

Buffer Buffer::adopt(size_t elementBytes, void *block, int64_t size, int64_t capacity) {
  Buffer buffer = view(elementBytes, block, size);
  buffer.capacity_ = capacity;
  buffer.owned_ = true;
  return buffer;
}

Buffer Buffer::view(size_t elementBytes, const void *data, int64_t size,
                    std::shared_ptr<const void> keeper) {
  Buffer buffer(elementBytes);
  buffer.data_ = static_cast<std::byte *>(const_cast<void *>(data));
  buffer.size_ = buffer.capacity_ = size;
  buffer.keeper_ = std::move(keeper);
  return buffer;
}

Buffer::~Buffer() {
  if (owned_)
    freeBytes(data_);
}

int64_t Buffer::indexAt(int64_t index) const {
  return withIndexType(elementBytes_, [&]<typename Index>(Index) {
    return static_cast<int64_t>(reinterpret_cast<const Index *>(data_)[index]);
  });
}

void Buffer::setIndexAt(int64_t index, int64_t value) const {
  withIndexType(elementBytes_, [&]<typename Index>(Index) {
    reinterpret_cast<Index *>(data_)[index] = static_cast<Index>(value);
  });
}

void Buffer::reserve(int64_t capacity) {
  if (capacity <= capacity_)
    return;
  void *block = reallocateBytes(owned_ ? data_ : nullptr, bytesFor(capacity, elementBytes_));
  if (!owned_ && size_ > 0)
    std::memcpy(block, data_, bytes());
  data_ = static_cast<std::byte *>(block);
  capacity_ = capacity;
  owned_ = true;
  keeper_.reset();
}

void Buffer::resize(int64_t size) {
  if (size > capacity_)
    reserve(std::max(size, 2 * capacity_));
  size_ = size;
}

void Buffer::shrinkToFit() {
  if (!owned_ || size_ == capacity_)
    return;
  data_ = static_cast<std::byte *>(reallocateBytes(data_, bytes()));
  capacity_ = size_;
}

Buffer Buffer::copy() const {
  Buffer result(elementBytes_, size_);
  forEachStep(0, size_, [&](int64_t first, int64_t end) {
    std::copy(data(first), data(end), result.data(first));
  });
  return result;
}

void *Buffer::release() {
  size_ = capacity_ = 0;
  owned_ = false;
  return std::exchange(data_, nullptr);
}

void Buffer::makeShareable() {
  if (!owned_)
    return;
  owned_ = false; // The shared pointer frees the block even if its own allocation fails.
  capacity_ = size_;
  keeper_ = std::shared_ptr<void>(data_, freeBytes);
}

void Buffer::swap(Buffer &other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  std::swap(elementBytes_, other.elementBytes_);
  std::swap(owned_, other.owned_);
  std::swap(keeper_, other.keeper_);
}

} // namespace tenuis
