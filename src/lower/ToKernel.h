// The ways from MLIR's ops to the kernel op.
#pragma once

#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "lower/Pipeline.h"
#include "plan/TensorUse.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tenuis {

/// Whether a dense result starts from nothing and only linalg ops with sparse operands read it, so
/// that the planner is free to compute less of it, or none.
bool isTemporaryOfSparseOps(mlir::linalg::LinalgOp op);

/// Replaces a linalg op that has a sparse operand, or is such a temporary. Throws if it cannot.
void linalgToKernel(mlir::linalg::LinalgOp op, const CompileOptions &options);

/// What is known of the tensor that a conversion copies.
struct CopyEstimates {
  /// Empty if unknown.
  std::vector<int64_t> sizes;
  int64_t entries = -1;

  static CopyEstimates of(const TensorUse &use);
};

/// Replaces a conversion by a kernel that copies. Returns null and leaves it alone if it copies
/// nothing, or needs to visit the entries just as they are stored.
ir::KernelOp conversionToKernel(sparse::ConvertOp convert, const CopyEstimates &estimates);

/// Whether the result of the conversion is the source itself, under another type.
bool isAliasing(sparse::ConvertOp convert);
/// Whether the format is a list of entries in no order, to which any entry can be appended.
bool isUnorderedList(const Encoding &encoding);

} // namespace tenuis
