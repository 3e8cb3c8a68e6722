// Our `sparse_tensor` dialect. The .td files beside this one describe its parts.
#pragma once

#include "format/Encoding.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tenuis {

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks the function up by this name.
inline llvm::hash_code hash_value(const LevelType &type) { return llvm::hash_value(type.toBits()); }

} // namespace tenuis

#include "dialect/SparseDialect.h.inc"
#include "dialect/SparseEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/SparseAttributes.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialect/SparseTypes.h.inc"

namespace tenuis::sparse {

/// Null unless the type is a ranked tensor with our encoding.
EncodingAttr encodingOf(mlir::Type type);

/// Builds the body of a `foreach` and returns the next carried values.
using ForeachBody = llvm::function_ref<llvm::SmallVector<mlir::Value>(
    mlir::ValueRange coordinates, mlir::Value entry, mlir::ValueRange carried)>;

} // namespace tenuis::sparse

#define GET_OP_CLASSES
#include "dialect/SparseOps.h.inc"
