// What is known at one place in a kernel's loops.
#pragma once

#include "emit/LevelReader.h"

#include "mlir/IR/AffineExpr.h"

namespace tenuis {

class Operands;

/// Where the loops stand in one operand.
struct Cursor {
  /// In the deepest level reached.
  Span span;
  /// Whether the operand stores anything here. If not, `span` means nothing.
  Val isAlive;
  /// The children that the next level's table holds, if it has one.
  Span scattered;
};

/// The loop that runs in vector lanes, if the place is inside one.
struct Lanes {
  int64_t count = 1;
  unsigned variable = 0;
  /// Null if every lane is in range.
  mlir::Value mask;
  /// Each lane's coordinate, unless they count up from the variable's value.
  llvm::SmallVector<Val> coordinates;
  /// In a union, or for a row that is appended, all of them as one vector, and how many lanes are
  /// in range.
  Val vectorOfCoordinates, used;

  /// The lanes' elements, which start at `position`; one element if there are no lanes.
  mlir::Value load(Builder &b, mlir::Value buffer, Val position) const;
  void store(Builder &b, mlir::Value value, mlir::Value buffer, Val position) const;
  /// The same, but only the `chosen` lanes have elements in the buffer, which lie side by side.
  mlir::Value loadSpread(Builder &b, mlir::Value buffer, Val position, mlir::Value chosen,
                         mlir::Value others) const;
  void storePacked(Builder &b, mlir::Value value, mlir::Value buffer, Val position,
                   mlir::Value chosen) const;
};

struct Point {
  /// Each loop variable's value; the first lane's for the vector loop.
  llvm::SmallVector<Val> variables;
  llvm::SmallVector<Cursor, 4> cursors;
  /// Each input's element once its subscripts are known, and each result's once it is finished.
  llvm::SmallVector<mlir::Value> elements, results;
  Lanes lanes;
  /// Inside a tile, the buffer that holds the strip of each input that is packed.
  llvm::ArrayRef<mlir::Value> strips;
  /// Loads the elements that subscripts gather.
  const Operands *operands = nullptr;

  Val evaluate(Builder &b, mlir::AffineExpr expr) const;
  /// The same, as a vector if the lanes differ.
  Val evaluateInLanes(Builder &b, mlir::AffineExpr expr) const;
};

} // namespace tenuis
