// What follows from a kernel's body for its result: the fill, and whether and how it is sparse.
#pragma once

#include "dialect/Tenuis.h"
#include "format/Encoding.h"

namespace tenuis {

/// The format that suits the kernel's result, with unstated widths unless it shares an operand's
/// pattern; dense if it is best dense. It depends on formats and fills, and never on the data.
Encoding chooseResultEncoding(ir::KernelOp kernel);

/// Gives a kernel without a reduction the start value that its term has where it is absent, so that
/// those points can be skipped. Code for the value goes before the kernel.
void deriveFill(ir::KernelOp kernel);

} // namespace tenuis
