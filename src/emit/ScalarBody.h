// Copies of a kernel's regions, on scalars or across vector lanes.
#pragma once

#include "emit/Point.h"
#include "mlir/IR/IRMapping.h"
#include "plan/KernelModel.h"

namespace tenuis {

struct Term {
  mlir::Value value;
  Val counts;
};

/// The body's values at one point.
class BodyCopy {
public:
  /// `passed` says whether a test is known to hold there.
  BodyCopy(Builder &b, const KernelModel &model, const Point &point,
           llvm::function_ref<bool(mlir::Value)> passed = nullptr);

  /// Emits only what the value needs, whose elements the point must have.
  mlir::Value of(mlir::Value value);
  /// Emits the whole body. `previous` is the result's element, for a body that reads it.
  Term term(mlir::Value previous, bool filters);

private:
  void copy(mlir::Operation &op);
  Val holds(const Formula &formula);

  Builder &b;
  const KernelModel &model;
  ir::KernelOp kernel;
  const Point &point;
  mlir::IRMapping copies;
};

/// The element after `term` is folded into it.
mlir::Value emitCombine(Builder &b, ir::KernelOp kernel, mlir::Value element, mlir::Value term);

/// Combines the lanes of a vector until `lanes` are left, which must divide their number.
mlir::Value combineLanes(Builder &b, ir::KernelOp kernel, mlir::Value vector, int64_t lanes);

/// The value that the kernel's `combine` leaves an element unchanged by. It must have one.
mlir::Value neutralOf(Builder &b, ir::KernelOp kernel);

} // namespace tenuis
