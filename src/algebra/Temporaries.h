// Who reads a temporary, where its kernel may move to, and when it is freed.
//
// A kernel is the *producer* of its result, and the kernels that have it as an input are its
// *readers*, or consumers.
#pragma once

#include "dialect/Tenuis.h"

#include "llvm/ADT/SetVector.h"

namespace tenuis {

// Copies of the list, so that a rule may add and erase kernels meanwhile.

llvm::SmallVector<ir::KernelOp> kernelsOf(mlir::Block &block);
llvm::SmallVector<ir::KernelOp> lastFirst(mlir::Block &block);

/// Whether the body is straight-line code that only computes its term.
bool isPlain(ir::KernelOp kernel);
/// Whether a reader finds the result present exactly where the producer's term is.
bool showsItsPresence(ir::KernelOp producer);
/// Whether the body asks if this element of an input is stored, as `stored(A[i,j])` does.
bool isAskedIfStored(mlir::Value element);

/// The kernels that read a result, if nothing else uses it but to free it.
std::optional<llvm::SetVector<ir::KernelOp>> readersOf(ir::KernelOp producer);
/// Whether the producer is a temporary that could as well be computed at the consumer's place.
bool canRunAt(ir::KernelOp producer, ir::KernelOp consumer);
/// Whether the producer has no other reader, and may as well run at the consumer's place.
bool isPrivateTo(ir::KernelOp producer, ir::KernelOp consumer);
/// Whether the op is sure to change and free no tensor that a kernel reads.
bool leavesInputsIntact(mlir::Operation &op);
/// Whether the producer's inputs are sure to be intact at a later op of its block.
bool canDelay(ir::KernelOp producer, mlir::Operation *later);

void eraseFrees(mlir::Value tensor);
/// Erases the kernels whose results nothing reads.
void eraseUnread(mlir::Block &block);
/// Frees each temporary just after its last reader.
void freeTemporaries(mlir::Block &block);

} // namespace tenuis
