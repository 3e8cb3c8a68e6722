// Computes a sum whose brackets have been multiplied out, in a way that cannot lose its digits.
#pragma once

#include "algebra/ProductWriter.h"

namespace tenuis {

/// Replaces the root, whose result is dense and which adds floating-point terms. `writtenCost` is
/// that of leaving it as it is.
void distributeSafely(ir::KernelOp root, const Candidate &candidate, double writtenCost,
                      const AlgebraOptions &options);

} // namespace tenuis
