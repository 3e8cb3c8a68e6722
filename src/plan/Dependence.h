// What a value of a kernel's body is computed from.
#pragma once

#include "dialect/Tenuis.h"

namespace tenuis {

/// The kernel's indices on which a value of its body depends, as a bit mask.
uint64_t indicesOf(ir::KernelOp kernel, mlir::Value value);
/// The same for a map, but for what its symbols stand for.
uint64_t indicesOf(mlir::AffineMap map);
/// The same for a subscript in one of the kernel's maps, with the elements that it gathers.
uint64_t indicesOf(ir::KernelOp kernel, mlir::AffineExpr subscript);
/// Whether another input, or the result, has the elements of this one as subscripts.
bool isSubscript(ir::KernelOp kernel, unsigned input);
/// The values of the kernel's body that `value` is computed from, itself included.
llvm::SetVector<mlir::Value> ancestorsOf(ir::KernelOp kernel, mlir::Value value);

} // namespace tenuis
