// The passes, as plain functions on a module. Pipeline.cpp explains their order, and the head of
// each one's file says what it expects and what it leaves.
#pragma once

#include "format/Fail.h"
#include "lower/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

using Stage = mlir::LogicalResult(mlir::ModuleOp module, const CompileOptions &options);

Stage checkSupport, wrapEntryPoints, sparsify, lowerToForeach, lowerForeach, lowerIteration,
    generateStorage, convertToHandles, rewriteBuffers, lowerSpecifiers, bufferize, lowerCore,
    convertToLlvm;

mlir::LogicalResult checkBounds(mlir::ModuleOp module);

/// Turns functions of vectors into calls of glibc's libmvec, a register at a time.
void callVectorMath(mlir::ModuleOp module, unsigned vectorBits);

/// Replaces each parallel op, in LLVM's dialect, by a function and a call of the runtime.
void outlineWorkers(mlir::ModuleOp module);
/// Makes every function return at once after a call that has failed.
void propagateFailures(mlir::ModuleOp module);

/// Calls `rewrite` on each op that `isWanted`, inner ops first, and reports at the op any error
/// that it throws. It is still called for a later op that it has erased, and must then do nothing.
mlir::LogicalResult rewriteEach(mlir::ModuleOp module,
                                llvm::function_ref<bool(mlir::Operation *)> isWanted,
                                llvm::function_ref<void(mlir::Operation *)> rewrite);

template <typename... Ops>
bool isOneOf(mlir::Operation *op) {
  return mlir::isa<Ops...>(op);
}

/// Whether an operand or a result has our encoding.
bool touchesSparse(mlir::Operation *op);
void replaceOp(mlir::Operation *op, mlir::ValueRange results);
/// Removes the ops whose results are unused and that have no effect.
void eraseDeadOps(mlir::ModuleOp module);
/// The last op of the block that defines `values` that uses one of them, itself or in its regions.
mlir::Operation *lastUser(mlir::ValueRange values);

} // namespace tenuis
