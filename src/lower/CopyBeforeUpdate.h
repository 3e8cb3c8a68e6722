#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

/// Gives each in-place update of a sparse tensor that is read afterwards a copy to work on. The
/// program frees that copy as the update's result.
void copyBeforeUpdates(mlir::ModuleOp module);

} // namespace tenuis
