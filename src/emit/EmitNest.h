// The ways into the emitter: a plan becomes loops, in the place of its kernels.
#pragma once

#include "emit/Operands.h"

namespace tenuis {

/// Replaces the plan's kernels, which stand side by side, by its loops. Their inputs must be
/// converted as the plan says.
void emitNest(const Plan &plan);
/// The same for a sweep, with a plan for each of its kernels.
void emitSweep(ir::SweepOp sweep, llvm::ArrayRef<Plan> plans);

// What surrounds the loops, for the two families of results: their storage and the threads.

/// Returns each result, or null for one that is only passed on.
llvm::SmallVector<mlir::Value> emitInPlace(Builder &b, const Plan &plan, const Operands &operands);
/// For a nest's one result, which is built entry by entry.
mlir::Value emitSparseResult(Builder &b, const Plan &plan, const Operands &operands);

} // namespace tenuis
