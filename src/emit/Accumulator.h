// Sums in registers that stay accurate however many terms they have.
#pragma once

#include "dialect/Tenuis.h"
#include "emit/LevelReader.h"

namespace tenuis {

/// A floating-point sum, and what rounding left out of it.
struct SplitSum {
  mlir::Value sum, rest;
};

/// Kahan's step. The rest is zero if the sum is not finite.
SplitSum addWithRest(Builder &b, mlir::Value total, mlir::Value term);

/// An element, or a vector of them, that a kernel's terms are folded into.
///
/// A floating-point sum takes only a short block of terms plainly. The block's sum then moves to a
/// total, and the next block starts from the rounding error of doing so.
class Accumulator {
public:
  /// With `plainTerms`, a block ends whenever that many have been counted.
  Accumulator(Builder &b, ir::KernelOp kernel, mlir::Value initial, int64_t plainTerms = 0);

  /// Unless it counts, the value so far.
  Val operator*() const { return *block; }
  void replace(mlir::Value value) { block.set(value); }
  /// Lanes outside `mask`, if there is one, are left as they are.
  void combine(mlir::Value term, mlir::Value mask = {});
  void count(Val terms);
  /// Emits `addTerms` in a loop over the parts of `span`, each of which is a block of every sum.
  static void inBlocks(Builder &b, llvm::ArrayRef<Accumulator *> sums, Span span, int64_t length,
                       llvm::function_ref<void(Span)> addTerms);
  [[nodiscard]] mlir::Value result() const;

private:
  void endBlock(Variable &sum);

  Builder &b;
  ir::KernelOp kernel;
  int64_t plainTerms;
  Variable block;
  std::optional<Variable> total, termsLeft;
};

} // namespace tenuis
