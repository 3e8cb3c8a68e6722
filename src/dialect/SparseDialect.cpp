// The dialect's registration, with its generated attribute definitions.

#include "dialect/SparseTensor.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialect/SparseDialect.cpp.inc"
#include "dialect/SparseEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/SparseAttributes.cpp.inc"

namespace tenuis::sparse {

using namespace mlir;

void SparseTensorDialect::initialize() {
  registerAttributes();
  registerTypes();
  registerOps();
}

void SparseTensorDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialect/SparseAttributes.cpp.inc"
      >();
}

Operation *SparseTensorDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                                    Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

} // namespace tenuis::sparse
