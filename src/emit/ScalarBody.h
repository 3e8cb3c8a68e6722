// Copies of a kernel's regions, on scalars or across vector lanes.
#pragma once

#include "emit/Point.h"
#include "plan/KernelModel.h"

namespace tenuis {

struct Term {
  mlir::Value value;
  Val counts;
};

/// `previous` is the result's element, for a body that reads it.
Term emitTerm(Builder &b, const KernelModel &model, const Point &point, mlir::Value previous);

/// The element after `term` is folded into it.
mlir::Value emitCombine(Builder &b, ir::KernelOp kernel, mlir::Value element, mlir::Value term);

/// Combines the lanes of a vector until `lanes` are left, which must divide their number.
mlir::Value combineLanes(Builder &b, ir::KernelOp kernel, mlir::Value vector, int64_t lanes);

/// The value that the kernel's `combine` leaves an element unchanged by. It must have one.
mlir::Value neutralOf(Builder &b, ir::KernelOp kernel);

} // namespace tenuis
