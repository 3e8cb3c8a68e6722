// What a value of a kernel's body depends on: which other values, and which indices.
//
// A set of indices is a bit mask, in which bit `n` stands for the kernel's index `n`.
#pragma once

#include "dialect/Tenuis.h"

namespace tenuis {

uint64_t allIndicesOf(ir::KernelOp kernel);
/// The numbers of the indices in a set, in rising order.
llvm::SmallVector<unsigned> membersOf(uint64_t indices);

/// The kernel's indices on which a value of its body depends.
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
