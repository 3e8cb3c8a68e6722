// The rules that `simplifyKernels` applies. Those that return a truth value say whether they
// replaced the kernel. The table in docs/architecture.md has an example of each.
#pragma once

#include "algebra/Algebra.h"

namespace tenuis {

// Sharing.cpp

/// Computes equal kernels of the block once.
void shareRepeated(mlir::Block &block);
/// Gives each reader of a huge temporary a copy of its own, so that each may need less of it in its
/// own way. Copies that stay equal are shared again.
void unshareIfHuge(ir::KernelOp producer);

// Fusion.cpp

/// Computes an elementwise producer inside a kernel that alone reads it, or needs little of it.
bool fuseProducer(ir::KernelOp consumer);
/// Computes only those elements of a reduction that the kernel's subscripts pick.
bool restrictProducer(ir::KernelOp consumer);

// WideBodies.cpp

/// Computes parts of a body with very many sparse operands in kernels of their own.
bool splitWideBody(ir::KernelOp kernel);

// AbsentTerms.cpp

/// Reduces without the indices on which no term depends, and accounts for them by their sizes.
bool countRepeatedTerms(ir::KernelOp kernel);
/// Reduces the present terms, and accounts for the absent ones by their number.
bool countAbsentTerms(ir::KernelOp kernel);

// Contractions.cpp

/// Orders the contractions of a sum of products, after expanding it if that pays.
bool reorderProducts(ir::KernelOp kernel, const AlgebraOptions &options);

// Masking.cpp

/// Computes a temporary only where its readers' sparse operand has entries, or their tests pass.
bool maskByReaders(ir::KernelOp producer);

// Walks.cpp

/// Gives loops something to walk, where they would test or look up far more points than they find.
bool makeWalkable(ir::KernelOp kernel, const PlanOptions &options);

// LongProducts.cpp

/// Takes a dense product with a very long sum in blocks, each of which can be tiled.
bool splitLongProduct(ir::KernelOp kernel, const PlanOptions &options);

// Layouts.cpp

/// Transposes dense tensors that the loops would read or write across their strides.
bool layOutAnew(ir::KernelOp kernel, const PlanOptions &options);

} // namespace tenuis
