// What the planner needs to know of a kernel, as plain data.
#pragma once

#include "dialect/Tenuis.h"
#include "format/Encoding.h"
#include "plan/Presence.h"
#include "runtime/Thresholds.h"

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
  /// Points that differ in this variable may meet in one element of the result.
  bool reduces;

  /// Short enough that no loop is left of it in the machine code.
  [[nodiscard]] bool isUnrolled() const {
    return extent != dynamicSize && extent <= thresholds.longestUnrolledLoop;
  }
};

/// An affine function of the loop variables.
struct Subscript {
  mlir::AffineExpr expr;
  uint64_t variables = 0;
  /// The variables of which it is `variable + (a function of the others)`.
  uint64_t unitVariables = 0;

  explicit Subscript(mlir::AffineExpr expr = {}, unsigned variableCount = 0);
  [[nodiscard]] bool uses(unsigned variable) const { return variables >> variable & 1; }
  [[nodiscard]] bool stepsWith(unsigned variable) const { return unitVariables >> variable & 1; }
  [[nodiscard]] bool is(unsigned variable) const;
};

/// A tensor as one kernel reads or writes it.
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
  /// The dimension whose neighbours are adjacent in memory, if it is not encoded and has one.
  std::optional<unsigned> adjacentDimension;
};

struct KernelModel {
  /// Throws if the kernel has too many indices.
  explicit KernelModel(ir::KernelOp kernel);

  /// The use after a conversion to another unblocked encoding.
  [[nodiscard]] static TensorUse converted(const TensorUse &use, Encoding encoding);
  /// The variables that count through the result's levels in storage order, a list for each level,
  /// if there are such. A variable that an earlier level has already is left out.
  [[nodiscard]] std::optional<std::vector<std::vector<unsigned>>> resultCounters() const;

  std::vector<LoopVariable> variables;
  /// The kernel's indices in terms of the variables.
  std::vector<mlir::AffineExpr> indices;
  std::vector<TensorUse> operands;
  TensorUse result;
  std::string note;

  Formula visited = Formula::everywhere();
  /// The ops of the body that must give their fill at visited points where they are absent.
  llvm::DenseMap<mlir::Operation *, Presence> annihilated;
  /// The body's condition may reject a visited point.
  bool filters;
  bool hasSideEffects;
  /// The terms of one element must be taken in index order.
  bool isOrdered;
  /// The terms of one element may be folded in separate groups.
  bool canRegroup;
  /// Terms can be collected as they come and combined afterwards; the runtime does it if they add.
  bool canCollect, adds;
  /// If the terms are floating-point numbers that add in any order, the bits of a real part.
  unsigned roundedSumBits = 0;
  /// The value after which no term changes an element, for `any` and `all`.
  std::optional<bool> decidedBy;
  /// The operand whose pattern is the result's, if there is one.
  std::optional<unsigned> patternOperand;
  /// That operand is the destination.
  bool updatesPattern;
  bool mayConvert;
  /// Bits of the widest scalar in the body, or 0 if the body cannot run in vector lanes.
  unsigned laneBits;
  unsigned bodyOps;
  /// The body has a function for which `vectorFunctionOf` gives a name.
  bool callsVectorMath;
};

/// The C library's name for an op that it can also do in vector lanes, or nothing. Functions that
/// are expected to give whole numbers exactly, such as `pow`, are left out.
llvm::StringRef vectorFunctionOf(mlir::Operation &op);

/// The memref behind a dense tensor, if it has one already.
mlir::Value bufferBehind(mlir::Value tensor);

} // namespace tenuis
