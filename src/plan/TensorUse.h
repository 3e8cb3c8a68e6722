// Loop variables, and how a tensor is subscripted by them.
#pragma once

#include "format/Encoding.h"
#include "runtime/Thresholds.h"

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Value.h"

namespace tenuis {

/// A kernel's index, or one of the two parts of an index that a blocked format splits.
struct LoopVariable {
  std::string name;
  unsigned index;
  LevelExpr::Part part;
  int64_t block;
  /// `dynamicSize` unless known.
  int64_t extent;
  double estimate;

  /// Short enough that no loop is left of it in the machine code.
  [[nodiscard]] bool isUnrolled() const {
    return extent != dynamicSize && extent <= thresholds.longestUnrolledLoop;
  }
};

/// An affine function of the loop variables, and of symbols that stand for the elements of the
/// nest's inputs. Sets of variables are bit masks.
struct Subscript {
  mlir::AffineExpr expr;
  uint64_t variables = 0;
  /// The variables of which it is `variable + (a function of the others)`.
  uint64_t unitVariables = 0;

  /// The variables on which those elements depend.
  uint64_t gatheredBy = 0;

  /// `ofInputs` has the variables of each input, up to the last that a symbol stands for.
  explicit Subscript(mlir::AffineExpr expr = {}, unsigned variableCount = 0,
                     llvm::ArrayRef<uint64_t> ofInputs = {});
  [[nodiscard]] bool uses(unsigned variable) const { return variables >> variable & 1; }
  [[nodiscard]] bool stepsWith(unsigned variable) const { return unitVariables >> variable & 1; }
  [[nodiscard]] bool is(unsigned variable) const;
  bool operator==(const Subscript &other) const { return expr == other.expr; }
};

/// A tensor as a loop nest reads or writes it.
struct TensorUse {
  std::string name;
  /// A dense tensor without an encoding is addressed through its strides.
  bool isEncoded;
  Encoding encoding;
  /// For each dimension.
  std::vector<Subscript> subscripts;
  std::vector<double> sizes;
  /// For each level.
  std::vector<Subscript> levelSubscripts;
  /// Every size is at most its entry in `sizes`.
  bool sizesAreBounds;
  double entries;
  /// Loops can walk its levels as they are stored.
  bool isWalkable;
  /// It is a matrix that would be walkable, if its rows were sorted and free of duplicates.
  bool hasUnsortedRows = false;
  /// A subscript may be out of range.
  bool isGuarded = false;
  /// The dimension whose neighbours are adjacent in memory, if it is not encoded and has one.
  std::optional<unsigned> adjacentDimension;

  /// The use after a conversion to another unblocked encoding.
  [[nodiscard]] TensorUse converted(Encoding target) const;
  /// The use of unsorted rows by loops that do not depend on their order.
  [[nodiscard]] TensorUse asIfSorted() const;
  /// The variables in its subscripts.
  [[nodiscard]] uint64_t variables() const;
  [[nodiscard]] bool uses(unsigned variable) const { return variables() >> variable & 1; }
  /// Whether one step of the variable moves to the adjacent element.
  [[nodiscard]] bool isAdjacent(unsigned variable) const;
  [[nodiscard]] double elements() const;
  [[nodiscard]] double levelSize(Level level) const;
  /// Whether distinct variables count through its levels, each in full.
  [[nodiscard]] bool isCountedInFull() const;
  /// Whether the two have the same levels with the same subscripts.
  [[nodiscard]] bool hasLevelsOf(const TensorUse &other) const;
};

/// The memref behind a dense tensor, if it has one already.
mlir::Value bufferBehind(mlir::Value tensor);

} // namespace tenuis
