// Sums in registers that stay accurate however many terms they have.
#pragma once

#include "dialect/Tenuis.h"
#include "emit/Builder.h"

namespace tenuis {

/// A floating-point sum, and what rounding left out of it.
struct SplitSum {
  mlir::Value sum, rest;
};

/// Kahan's step. The rest is zero if the sum is not finite.
SplitSum addWithRest(Builder &b, mlir::Value total, mlir::Value term);

/// An element, or a vector of them, that a kernel's terms are folded into.
///
/// One that compensates adds only a short block of terms plainly. It then moves the block's sum to
/// a total, and starts the next block from the rounding error of doing so.
class Accumulator {
public:
  Accumulator(Builder &b, ir::KernelOp kernel, mlir::Value initial, bool compensates);

  /// Unless it compensates, the value so far.
  Val operator*() const { return *block; }
  void replace(mlir::Value value) { block.set(value); }
  /// Lanes outside `mask`, if there is one, are left as they are.
  void combine(mlir::Value term, mlir::Value mask = {});
  [[nodiscard]] mlir::Value result() const;

private:
  Builder &b;
  ir::KernelOp kernel;
  Variable block;
  std::optional<Variable> total, termsLeft;
};

} // namespace tenuis
