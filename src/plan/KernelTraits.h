// Short questions about a kernel op and its tensors' types, which planning and rewriting both ask.
#pragma once

#include "dialect/Tenuis.h"

namespace tenuis {

/// Whether the tensor may have absent entries.
bool isSparse(mlir::Type tensorType);
/// Whether an encoded tensor's last level is dense, as that of BSR is. Beside each entry it then
/// stores neighbours that only hold the fill, and these count as present.
bool hasPadding(mlir::Type tensorType);

/// The op in `combine`, if that region is one associative and commutative op.
mlir::Operation *combiningOp(ir::KernelOp kernel);
/// Whether some index does not subscript the result, so that terms meet in one element.
bool hasReduction(ir::KernelOp kernel);
/// Whether it writes into an encoded destination, which has no room for further entries.
bool updatesPattern(ir::KernelOp kernel);
/// Whether an extent is known to be zero.
bool hasNoPoints(ir::KernelOp kernel);
/// Whether running the body does more than compute its term.
bool hasSideEffects(ir::KernelOp kernel);

} // namespace tenuis
