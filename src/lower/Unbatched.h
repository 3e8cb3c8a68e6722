// Loops read only flat buffers, so a tensor's batches are laid end to end before they run.
#pragma once

#include "emit/Builder.h"

namespace tenuis {

/// The tensor itself if it has no batch level; otherwise a copy with dense levels in their place,
/// which the caller frees.
mlir::Value unbatched(Builder &b, mlir::Value tensor);

} // namespace tenuis
