// Bulk operations on buffers that hold one element for each entry. The long ones use threads.
#pragma once

#include "format/Fail.h"
#include "runtime/Buffer.h"
#include "runtime/Scalar.h"

namespace tenuis {

/// Calls `visit` with a value of a type that moves an element of 1, 2, 4, 8 or 16 bytes.
template <typename Visit>
void withWordType(size_t bytes, Visit &&visit) {
  struct Pair {
    uint32_t words[4];
  };
  if (bytes == sizeof(Pair))
    visit(Pair{});
  else
    withIndexType(bytes, visit);
}

/// `Buffer::indexAt`, inline.
inline uint64_t loadIndex(const Buffer &column, int64_t at) {
  return withIndexType(column.elementBytes(), [&]<typename Index>(Index) -> uint64_t {
    return column.as<Index>().data()[at];
  });
}

inline void storeIndex(const Buffer &column, int64_t at, uint64_t value) {
  withIndexType(column.elementBytes(), [&]<typename Index>(Index) {
    column.as<Index>().data()[at] = static_cast<Index>(value);
  });
}

/// The largest index that a column of that width holds.
inline uint64_t indexLimit(size_t bytes) { return ~uint64_t{0} >> (64 - 8 * bytes); }

/// Throws unless a position or coordinate, as `what` calls it, fits a column of that width.
inline void requireIndexFits(uint64_t index, size_t bytes, const char *what) {
  if (index > indexLimit(bytes))
    fail(Error::Kind::Overflow, what, " ", index, " does not fit a width of ", 8 * bytes, " bits");
}

/// The width for working coordinates below `size`.
inline size_t indexBytesFor(int64_t size) { return size <= INT32_MAX ? 4 : 8; }

void loadIndices(const Buffer &column, int64_t first, int64_t count, uint64_t *indices);
void storeIndices(const Buffer &column, int64_t first, int64_t count, const uint64_t *indices);

/// Element `i` of `source` goes to `places[i]` in `target`.
void scatter(const std::byte *source, int64_t count, const uint64_t *places, const Buffer &target);

/// Zero for an empty column.
uint64_t largestIndex(const Buffer &column);
/// Whether every index is below the limit. It runs at the speed of memory.
bool areBelow(const Buffer &column, uint64_t limit);

/// A view of part of a column.
inline Buffer slice(const Buffer &column, int64_t first, int64_t count) {
  return Buffer::view(column.elementBytes(), column.data(first), count);
}

/// The column itself if it owns its memory, and otherwise a copy.
Buffer owned(Buffer column);
/// The same for indices, at a width that holds them all.
Buffer ownedIndices(Buffer column, size_t bytes);

Buffer filled(const Scalar &value, int64_t count);

} // namespace tenuis
