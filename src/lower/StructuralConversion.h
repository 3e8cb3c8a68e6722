// Carries a change of types through the ops that only pass values on.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

/// Replaces each type by the types that `expand` gives, in functions, calls, returns, loops and
/// branches, with casts between a value and its parts. If the other ops on such a type are lowered
/// already, those casts cancel here, and an op that is left gets a diagnostic.
mlir::LogicalResult
convertStructure(mlir::ModuleOp module,
                 llvm::function_ref<llvm::SmallVector<mlir::Type>(mlir::Type)> expand,
                 bool othersAreLowered = true);

} // namespace tenuis
