// Planning above the loops: kernels are rewritten into cheaper ones with the same results.
#pragma once

#include "dialect/Tenuis.h"
#include "plan/PlanOptions.h"

namespace tenuis {

struct AlgebraOptions {
  /// Floating-point products may be regrouped even where their ops do not say so.
  bool reassociate = false;
  bool distribute = true;
  /// For the rules that ask the planner for prices.
  PlanOptions plan{};
};

/// Rewrites the kernels of one block, and frees each temporary after its last use.
void simplifyKernels(mlir::Block &block, const AlgebraOptions &options);

/// Takes sums of 16-bit floats in single precision. This is for accuracy, and is not optional.
void widenHalfSums(mlir::Block &block);

} // namespace tenuis
