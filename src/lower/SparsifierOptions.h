// The options of `--sparsifier` and of its stages, spelled as MLIR's are.
#pragma once

#include "lower/Pipeline.h"

#include "mlir/Pass/PassOptions.h"

namespace tenuis {

mlir::LogicalResult
parseSparsifierOptions(llvm::StringRef text, CompileOptions &options,
                       llvm::function_ref<mlir::LogicalResult(const llvm::Twine &)> report);

/// For `--help`.
void showSparsifierOptions(llvm::function_ref<void(const mlir::detail::PassOptions &)> show);

} // namespace tenuis
