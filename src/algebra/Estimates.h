// Rough sizes for comparing rewrites, before any loop is planned.
#pragma once

#include "plan/KernelModel.h"

namespace tenuis {

class Estimates {
public:
  explicit Estimates(ir::KernelOp kernel);

  [[nodiscard]] double size(unsigned index) const { return sizes_[index]; }
  /// The share of points at which the formula holds.
  [[nodiscard]] double density(const Formula &formula) const;
  /// How many terms the kernel computes.
  [[nodiscard]] double terms() const;
  [[nodiscard]] double resultEntries() const;

private:
  KernelModel model_;
  std::vector<double> sizes_;
};

/// The kernel's indices on which a value of its body depends, as a bit mask.
uint64_t indicesOf(ir::KernelOp kernel, mlir::Value value);
/// The same for a map.
uint64_t indicesOf(mlir::AffineMap map);
/// The values of the kernel's body that `value` is computed from, itself included.
llvm::SetVector<mlir::Value> sliceOf(ir::KernelOp kernel, mlir::Value value);

} // namespace tenuis
