// What the entry points for code from MLIR's own sparsifier share.
//
// That code cannot test for a failure. So an entry point reports one to the error handler, and
// gives back what does least harm: an empty tensor, a memref without elements.
#pragma once

#include "abi/Memref.h"
#include "runtime/Storage.h"

/// X(the suffix of MLIR's symbols, element type). MLIR numbers the types in this order, from 1.
#define TENUIS_FOR_EACH_MLIR_TYPE(X, ...)                                                          \
  X(F64, ElementType::F64, __VA_ARGS__)                                                            \
  X(F32, ElementType::F32, __VA_ARGS__)                                                            \
  X(F16, ElementType::F16, __VA_ARGS__)                                                            \
  X(BF16, ElementType::BF16, __VA_ARGS__)                                                          \
  X(I64, ElementType::I64, __VA_ARGS__)                                                            \
  X(I32, ElementType::I32, __VA_ARGS__)                                                            \
  X(I16, ElementType::I16, __VA_ARGS__)                                                            \
  X(I8, ElementType::I8, __VA_ARGS__)                                                              \
  X(C64, ElementType::ComplexF64, __VA_ARGS__)                                                     \
  X(C32, ElementType::ComplexF32, __VA_ARGS__)

/// X(the width of positions or coordinates, where 0 is `index`)
#define TENUIS_FOR_EACH_MLIR_WIDTH(X) X(0) X(64) X(32) X(16) X(8)

namespace tenuis {

/// A memref of rank 1, which MLIR's code takes to have stride 1.
struct VectorMemref : MemrefHeader {
  int64_t size, stride;

  static VectorMemref of(const void *data, int64_t size) {
    auto *bytes = static_cast<std::byte *>(const_cast<void *>(data));
    return {{bytes, bytes, 0}, size, 1};
  }
  static VectorMemref of(const Buffer &buffer) { return of(buffer.data(), buffer.size()); }

  template <typename T = int64_t>
  [[nodiscard]] std::span<T> elements() const {
    return {reinterpret_cast<T *>(data) + offset, static_cast<size_t>(size)};
  }
};

inline std::byte *firstElement(const MemrefHeader &memref, size_t elementBytes) {
  return memref.data + memref.offset * static_cast<int64_t>(elementBytes);
}

inline size_t bytesOfWidth(unsigned width) { return width ? width / 8 : 8; }

ElementType decodeMlirType(uint32_t code);
DimLevelMap decodeMlirMap(size_t dimensionRank, const VectorMemref &levels);

/// The handle of a file that is being read: a list of its entries, or null if that failed.
struct MlirReader {
  Shape shape;
  std::unique_ptr<Storage> entries;
};

/// A copy of the coordinates of the levels from `first` up to `end`, position by position.
Buffer interleaveCoordinates(const Storage &tensor, Level first, unsigned end);

/// Frees the rearranged copies of a tensor's coordinates that MLIR's code has asked for.
void forgetRearrangedCoordinates(const Storage *tensor) noexcept;

} // namespace tenuis
