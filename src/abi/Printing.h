// How MLIR programs expect numbers to be printed.
#pragma once

#include "format/ElementType.h"

namespace tenuis {

/// As `vector.print` shows it, on standard output; a complex number is `( re, im )`.
void printElement(ElementType type, const void *value);

} // namespace tenuis
