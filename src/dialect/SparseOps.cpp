// The generated op definitions, alone because they are slow to compile.

#include "dialect/SparseLevelRange.h"
#include "dialect/SparseTensor.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tenuis::sparse {

static ParseResult parseLevelRange(OpAsmParser &parser, IntegerAttr &first, IntegerAttr &end) {
  uint64_t firstLevel = 0, endLevel = 0;
  if (parseLevelRange(parser, firstLevel, endLevel))
    return failure();
  first = parser.getBuilder().getIndexAttr(static_cast<int64_t>(firstLevel));
  end = parser.getBuilder().getIndexAttr(static_cast<int64_t>(endLevel));
  return success();
}

static void printLevelRange(OpAsmPrinter &printer, Operation *, IntegerAttr first,
                            IntegerAttr end) {
  printLevelRange(printer, first.getInt(), end.getInt());
}

void SparseTensorDialect::registerOps() {
  addOperations<
#define GET_OP_LIST
#include "dialect/SparseOps.cpp.inc"
      >();
}

} // namespace tenuis::sparse

#define GET_OP_CLASSES
#include "dialect/SparseOps.cpp.inc"
