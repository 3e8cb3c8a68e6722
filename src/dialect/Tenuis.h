// The `tenuis` dialect: the kernel op, and the few ops that its loops need beside the core ones.
#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialect/TenuisDialect.h.inc"

#define GET_OP_CLASSES
#include "dialect/TenuisOps.h.inc"

namespace tenuis::ir {

/// Tells one-shot bufferization what `tenuis.writable` means.
void registerBufferization(mlir::DialectRegistry &registry);

} // namespace tenuis::ir
