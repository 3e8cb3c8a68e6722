// A condition of `keep`, as the planner sees it.
#pragma once

#include "plan/Linear.h"
#include "plan/TensorUse.h"

namespace tenuis {

struct PointTest {
  /// In the body of a nest's first kernel.
  mlir::Value value;
  /// The loop variables that it depends on, and those whose range it can give once the others are
  /// known.
  uint64_t variables = 0, limited = 0;
  /// What it says, if it compares sums of indices.
  llvm::SmallVector<Inequality, 2> inequalities;
  /// The estimated share of points that pass.
  double chance = 0.5;

  /// For a test of the kernel whose indices the variables count through.
  static std::vector<PointTest> describe(ir::KernelOp kernel, llvm::ArrayRef<mlir::Value> values,
                                         llvm::ArrayRef<LoopVariable> variables);
};

/// By how much the inequality's form grows with each step of the variable.
int64_t coefficientIn(const Inequality &inequality, const LoopVariable &variable);

} // namespace tenuis
