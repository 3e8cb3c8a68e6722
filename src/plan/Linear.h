// Integers and comparisons in a kernel's body, as sums of multiples of its indices.
#pragma once

#include "dialect/Tenuis.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace tenuis {

/// `constant + sum of coefficient * index + sum of coefficient * other value`.
struct Linear {
  std::map<unsigned, int64_t> indices;
  llvm::SmallMapVector<mlir::Value, int64_t, 2> others;
  int64_t constant = 0;

  static Linear of(ir::KernelOp kernel, mlir::Value integer);
  /// A subscript in one of the kernel's maps, which must be a sum.
  static Linear of(ir::KernelOp kernel, mlir::AffineExpr subscript);

  [[nodiscard]] Linear plus(const Linear &other, int64_t factor = 1) const;
  [[nodiscard]] bool isConstant() const { return indices.empty() && others.empty(); }
};

/// `sign * left + isStrict <= right`, of 64-bit integers with a sign.
struct Inequality {
  mlir::Value left, right;
  int sign;
  bool isStrict;
  /// The difference of the two sides, which is at most zero.
  Linear form;
};

/// Inequalities that all hold exactly where the value has that truth; none if there are no such.
llvm::SmallVector<Inequality, 2> inequalitiesOf(ir::KernelOp kernel, mlir::Value comparison,
                                                bool truth = true);

} // namespace tenuis
