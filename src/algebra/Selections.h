// Lets `tenuis.top` take a product's rows as they are finished, so that the product is never built.
//
// In `top(j: f(sum(k: A[i,k] * B[j,k])), 10)` the op selects from a kernel that computes f, and the
// sum is an earlier kernel. Here f becomes the sum's *epilogue*: the loops of the sum apply it to
// each finished element, just before they select.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// If a `tenuis.top` takes the kernel's result, moves the reduction that it reads up to it, and
/// gives that the same order of dimensions.
void bringProducerToSelection(ir::KernelOp kernel);

/// The selection that could take the rows of a producer that has been brought to it.
std::optional<Selection> selectionAfter(ir::KernelOp producer);

} // namespace tenuis
