// What follows from a kernel's body for its result: the fill, and whether and how it is sparse.
#pragma once

#include "dialect/Tenuis.h"
#include "format/Encoding.h"

namespace tenuis {

/// The format that suits the kernel's result, with unstated widths unless it shares an operand's
/// pattern; dense if it is best dense. It depends on formats and fills, and never on the data.
/// If `isExact`, it is dense only if every element is reached.
Encoding chooseResultEncoding(ir::KernelOp kernel, bool isExact = false);

/// Gives the result that encoding with fitting widths, or a plainer one if generated code cannot
/// build it. With a dense one the type stays as it is.
void setResultEncoding(ir::KernelOp kernel, Encoding encoding, bool hasWidePositions);

/// What a value of the body is where it is absent. Code for it goes before the kernel.
mlir::Value fillOf(ir::KernelOp kernel, mlir::Value value);

/// Gives a kernel without a reduction the start value that its term has where it is absent, so that
/// those points can be skipped.
void deriveFill(ir::KernelOp kernel);

} // namespace tenuis
