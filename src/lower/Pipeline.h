// From sparse tensors to LLVM's dialect.
#pragma once

#include "lower/CompileOptions.h"

#include "mlir/Pass/PassManager.h"

namespace tenuis {

/// Kernels and linalg ops on sparse tensors become loops.
void addSparsification(mlir::OpPassManager &passes, const CompileOptions &options);
/// What `addSparsification` leaves becomes LLVM's dialect.
void addLowering(mlir::OpPassManager &passes, const CompileOptions &options);

/// Makes `--sparsifier` and each of its stages known to the pass registry.
void registerPasses();

} // namespace tenuis
