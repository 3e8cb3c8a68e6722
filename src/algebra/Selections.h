// Lets `tenuis.top` take a product's rows as they are finished, so that the product is never built.
//
// The op's own kernel is elementwise. If it reads a reduction, it becomes that one's epilogue.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// If a `tenuis.top` takes the kernel's result, moves the reduction that it reads up to it, and
/// gives that the same order of dimensions.
void bringProducerToSelection(ir::KernelOp kernel);

/// The selection that could take the rows of a producer that has been brought to it.
std::optional<Selection> selectionAfter(ir::KernelOp producer);

} // namespace tenuis
