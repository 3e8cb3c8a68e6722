// The dialects that a context must know.
#pragma once

#include "mlir/IR/DialectRegistry.h"

namespace tenuis {

/// Registers our dialects and the core ones that programs may use. MLIR's own `sparse_tensor`
/// dialect has the same name as ours, so it must never be registered.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace tenuis
