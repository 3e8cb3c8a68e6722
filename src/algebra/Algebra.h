// Planning above the loops: kernels are rewritten into cheaper ones with the same results.
#pragma once

#include "dialect/Tenuis.h"
#include "plan/PlanOptions.h"

namespace tenuis {

struct AlgebraOptions {
  /// Floating-point products may be regrouped even where their ops do not say so.
  bool reassociate = false;
  bool distribute = true;
  /// For the rules that ask the planner for prices.
  PlanOptions plan{};
};

/// Rewrites the kernels of one block, and frees each temporary after its last use.
void simplifyKernels(mlir::Block &block, const AlgebraOptions &options);

/// Takes sums of 16-bit floats in single precision. This is for accuracy, and is not optional.
void widenHalfSums(mlir::Block &block);

// The rules, each of which says whether it replaced the kernel.

/// Computes an elementwise producer inside a kernel that alone reads it, or needs little of it.
bool fuseProducer(ir::KernelOp consumer);
/// Computes only those elements of a reduction that the kernel's subscripts pick.
bool restrictProducer(ir::KernelOp consumer);
/// Computes parts of a body with very many sparse operands in kernels of their own.
bool splitWideBody(ir::KernelOp kernel);
/// Reduces without the indices on which no term depends, and accounts for them by their sizes.
bool countRepeatedTerms(ir::KernelOp kernel);
/// Takes a dense product with a very long sum in blocks, each of which can be tiled.
bool splitLongProduct(ir::KernelOp kernel, const PlanOptions &options);
/// Transposes dense tensors that the loops would read or write across their strides.
bool layOutAnew(ir::KernelOp kernel, const PlanOptions &options);
/// Computes a temporary only where its readers' sparse operand has entries.
bool maskByReaders(ir::KernelOp producer);
/// Reduces the present terms, and accounts for the absent ones by their number.
bool countAbsentTerms(ir::KernelOp kernel);
/// Orders the contractions of a sum of products, after expanding it if that pays.
bool reorderProducts(ir::KernelOp kernel, const AlgebraOptions &options);

/// Gives loops something to walk, where they would test or look up far more points than they find.
bool makeWalkable(ir::KernelOp kernel, const PlanOptions &options);

/// Tells the kernel roughly how many entries the sparse temporaries that it reads have.
void estimateInputs(ir::KernelOp kernel);
/// What the planner asks for the kernel alone.
double plannedCost(ir::KernelOp kernel, PlanOptions options);
/// Whether the new kernels cost clearly less than `cost`. If not, they are erased.
bool keepIfCheaper(llvm::ArrayRef<ir::KernelOp> kernels, double cost, const PlanOptions &options);
/// Whether the body is straight-line code that only computes its term.
bool isPlain(ir::KernelOp kernel);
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

} // namespace tenuis
