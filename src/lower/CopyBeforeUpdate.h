// Keeps the old value of a sparse tensor that an op updates in place, if that is still needed.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

/// Gives each in-place update of a sparse tensor that is read afterwards a copy to work on. The
/// program frees that copy as the update's result.
void copyBeforeUpdates(mlir::ModuleOp module);

} // namespace tenuis
