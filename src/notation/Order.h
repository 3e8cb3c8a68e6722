// Shows that a kernel of a recurrence uses only elements that are finished. In
// `keep(j < i, A[i,j]) * x[j]`, an `x[j]` with j >= i has no effect, so i may count upwards.
#pragma once

#include "dialect/Tenuis.h"

namespace tenuis::notation {

/// Whether the term makes no use of the input wherever its subscript in that dimension has not yet
/// been passed by the index, which counts up if `direction` is 1 and down if it is -1.
bool readsOnlyBehind(ir::KernelOp kernel, unsigned input, unsigned dimension, unsigned index,
                     int direction);

} // namespace tenuis::notation
