// The syntax of a run of levels: `1` for one level, `1 to 3` for several.
#pragma once

#include "mlir/IR/OpImplementation.h"

namespace tenuis::sparse {

mlir::ParseResult parseLevelRange(mlir::AsmParser &parser, uint64_t &first, uint64_t &end);
void printLevelRange(mlir::AsmPrinter &printer, uint64_t first, uint64_t end);

} // namespace tenuis::sparse
