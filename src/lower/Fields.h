// A sparse tensor as direct code generation sees it: its buffers and its storage specifier.
#pragma once

#include "dialect/SparseTensor.h"
#include "emit/levels/LevelEmitter.h"
#include "format/StorageLayout.h"

#include <deque>

namespace tenuis {

/// The types that replace a sparse tensor: a flat memref for each field and then the specifier. A
/// slice has those of the tensor that it views, and after them its own size in each dimension.
llvm::SmallVector<mlir::Type> storageTypes(mlir::RankedTensorType type);

/// A buffer's own size is its capacity; the specifier has its used size and the levels' sizes.
/// The parts are variables, so they may be changed inside loops and branches.
class Fields {
public:
  /// Takes a tensor apart.
  Fields(Builder &b, mlir::Value tensor);
  /// From buffers that are wholly used, until `setUsed` says otherwise.
  Fields(Builder &b, mlir::RankedTensorType type, llvm::ArrayRef<Val> levelSizes,
         mlir::ValueRange buffers);

  /// Puts the parts together again.
  [[nodiscard]] mlir::Value tensor() const;
  /// The same storage under another type with the same fields, which is not a slice.
  [[nodiscard]] mlir::Value retyped(mlir::RankedTensorType other) const;

  [[nodiscard]] mlir::Value buffer(unsigned field) const { return *parts[field]; }
  void setBuffer(unsigned field, mlir::Value buffer) { parts[field].set(buffer); }
  [[nodiscard]] Val used(unsigned field) const;
  void setUsed(unsigned field, Val size);
  /// Appends `count` copies of a value, or one; an index is narrowed to the buffer's width.
  void push(unsigned field, mlir::Value value, Val count = {});

  /// For a slice, in the tensor that it views.
  [[nodiscard]] Val levelSize(Level level) const;
  [[nodiscard]] llvm::SmallVector<Val> levelSizes() const;
  [[nodiscard]] Val dimensionSize(Dimension dimension) const;
  /// The product of the sizes of the dense levels from `first` on, and the level after them.
  [[nodiscard]] std::pair<Val, Level> denseRun(Level first) const;
  /// How many coordinates the level stores.
  [[nodiscard]] Val nodeCount(Level level) const;
  /// The level as it is now, for its `LevelEmitter`.
  [[nodiscard]] LevelBuffers buffersOf(Level level) const;

  [[nodiscard]] mlir::Value specifier() const { return *parts[layout.size()]; }

  Builder &b;
  const mlir::RankedTensorType type;
  const Encoding encoding;
  const StorageLayout layout;

private:
  std::deque<Variable> parts;
};

/// The coordinates or sizes of the levels, from those of the dimensions.
llvm::SmallVector<Val> levelCoordinates(Builder &b, const DimLevelMap &map, mlir::ValueRange point);
llvm::SmallVector<Val> levelSizesOf(Builder &b, const DimLevelMap &map, mlir::ValueRange shape);

/// The buffer, grown by doubling if it has no room for `needed` elements.
mlir::Value withCapacity(Builder &b, mlir::Value buffer, Val needed, bool zeroSpare = false);

} // namespace tenuis
