// How a tensor's buffers leave and enter directly generated code.
#pragma once

#include "dialect/Tenuis.h"
#include "lower/Fields.h"

namespace tenuis {

/// How much of a field is used: in all, or under batch levels in the first batch.
Val usedPerBatch(const Fields &fields, unsigned field);

/// Every `stride`-th element of a field's used part, as a memref with a dimension for each batch
/// level.
mlir::Value usedView(const Fields &fields, unsigned field, mlir::MemRefType type,
                     unsigned offset = 0, unsigned stride = 1);

/// Borrows the op's buffers.
mlir::Value assemble(Builder &b, sparse::AssembleOp op);
llvm::SmallVector<mlir::Value> disassemble(Builder &b, sparse::DisassembleOp op);

/// Wraps each sparse argument in a handle for the length of the call.
llvm::SmallVector<mlir::Value> callWithHandles(Builder &b, ir::CallOp op);
mlir::Value openHandle(Builder &b, ir::OpenOp op);

} // namespace tenuis
