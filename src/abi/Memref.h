// Memrefs as MLIR's lowering passes them to C.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenuis {

/// A ranked memref. Its sizes and then its strides follow in memory.
struct MemrefHeader {
  void *allocated;
  std::byte *data;
  int64_t offset;
};

struct UnrankedMemref {
  int64_t rank;
  const MemrefHeader *header;
};

/// A memref of any rank and element type.
struct Memref {
  Memref(UnrankedMemref memref, size_t elementBytes)
      : data(memref.header->data), offset(memref.header->offset),
        elementBytes(static_cast<int64_t>(elementBytes)),
        sizes(reinterpret_cast<const int64_t *>(memref.header + 1), memref.rank),
        strides(sizes.data() + memref.rank, memref.rank) {}

  [[nodiscard]] size_t rank() const { return sizes.size(); }
  /// The first element.
  [[nodiscard]] std::byte *start() const { return data + offset * elementBytes; }
  /// The part with that first coordinate.
  Memref operator[](int64_t coordinate) const {
    Memref part = *this;
    part.offset += coordinate * strides.front();
    part.sizes = sizes.subspan(1);
    part.strides = strides.subspan(1);
    return part;
  }

  std::byte *data;
  int64_t offset, elementBytes;
  std::span<const int64_t> sizes, strides;
};

/// Calls `visit` with each pair of corresponding elements of two memrefs of one shape.
template <typename Visit>
void forEachPair(const Memref &first, const Memref &second, Visit &&visit) {
  if (first.rank() == 0)
    return visit(first, second);
  for (int64_t coordinate = 0; coordinate < first.sizes.front(); ++coordinate)
    forEachPair(first[coordinate], second[coordinate], visit);
}

} // namespace tenuis
