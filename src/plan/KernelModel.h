// What the planner needs to know of one kernel of a loop nest, as plain data.
#pragma once

#include "dialect/Tenuis.h"
#include "plan/Presence.h"
#include "plan/TensorUse.h"

namespace tenuis {

/// Where an argument of a kernel's body comes from.
struct Read {
  /// Among the nest's inputs, or among its kernels if that one's element is passed on.
  unsigned number;
  bool isPassedOn;
  /// The operand whose cursor says whether the element is stored. Without one it always is.
  std::optional<unsigned> operand;
};

struct KernelModel {
  /// Finds what follows from the op's regions. The nest fills in the rest.
  KernelModel(ir::KernelOp op, std::vector<Read> reads);

  ir::KernelOp op;
  std::vector<Read> reads;
  /// Its indices, in terms of the nest's variables.
  std::vector<mlir::AffineExpr> indices;
  /// The variables that it loops over, and those in which two points may meet in one element.
  uint64_t variables = 0, reduced = 0;
  TensorUse result;
  /// Something outside the nest reads the result.
  bool isKept = true;
  /// The operand whose pattern is the result's, if there is one.
  std::optional<unsigned> patternOperand;

  /// Formulas are over the nest's operands.
  Formula visited = Formula::everywhere();
  /// The ops of the body that must give their fill at visited points where they are absent.
  llvm::DenseMap<mlir::Operation *, Presence> annihilated;
  /// The body's condition may reject a point at which `visited` holds.
  bool filters;
  /// The terms of one element must be taken in index order.
  bool isOrdered;
  /// The terms of one element may be folded in separate groups.
  bool canRegroup;
  /// Terms can be collected as they come and combined afterwards; the runtime does it if they add.
  bool canCollect, adds;
  /// If the terms are floating-point numbers that add in any order, the bits of a real part.
  unsigned roundedSumBits = 0;
  /// The result is a sparse destination, which is also the pattern operand.
  bool updatesPattern;
  /// Bits of the widest scalar in the body, or 0 if the body cannot run in vector lanes.
  unsigned laneBits;
  unsigned bodyOps;
  /// The body has a function for which `vectorFunctionOf` gives a name.
  bool callsVectorMath;

  [[nodiscard]] bool reduces(unsigned variable) const { return reduced >> variable & 1; }
  /// A formula over the op's inputs, as one over the nest's operands.
  [[nodiscard]] Formula overOperands(const Formula &formula) const;
  /// The variables that count through the result's levels in storage order, a list for each level,
  /// if there are such. A variable that an earlier level has already is left out.
  [[nodiscard]] std::optional<std::vector<std::vector<unsigned>>> resultCounters() const;
};

/// The value after which no term changes an element, for `any` and `all`.
std::optional<bool> decidingValue(ir::KernelOp kernel);

/// The C library's name for an op that it can also do in vector lanes, or nothing. `cbrt` and
/// `log10` are left out, since in lanes they miss results that are whole numbers.
llvm::StringRef vectorFunctionOf(mlir::Operation &op);

} // namespace tenuis
