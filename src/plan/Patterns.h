// Which tensors are known to have one pattern before any of them is computed.
#pragma once

#include "dialect/KernelBuilder.h"

namespace tenuis {

/// The same elements of the earliest tensor that has the input's pattern. That may be the input.
KernelInput sourceOfPattern(const KernelInput &input);

} // namespace tenuis
