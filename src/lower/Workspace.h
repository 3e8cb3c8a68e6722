// The steps that both lowerings of sparse tensors take first.
#pragma once

#include "lower/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

/// Replaces `expand` by allocations, and `compress` by a sort and insertions.
mlir::LogicalResult lowerWorkspaces(mlir::ModuleOp module, const CompileOptions &options);

/// Removes the empty sparse tensors that serve only to carry their sizes, as a kernel's output
/// does.
void eraseUnusedEmptyTensors(mlir::ModuleOp module);

} // namespace tenuis
