#include "dialect/Tenuis.h"

#include "mlir/IR/Builders.h"

#include "dialect/TenuisDialect.cpp.inc"

#define GET_OP_CLASSES
#include "dialect/TenuisOps.cpp.inc"

namespace tenuis::ir {

using namespace mlir;

void TenuisDialect::initialize() {
  getContext()->loadDialect<LLVM::LLVMDialect>();
  addOperations<
#define GET_OP_LIST
#include "dialect/TenuisOps.cpp.inc"
      >();
}

LogicalResult KernelOp::verify() {
  size_t inputs = getInputCount(), loops = getExtents().size();
  if (getMaps().size() != inputs + 1 || getTensorNames().size() != inputs + 1)
    return emitOpError("needs a map and a name for each input and for the result");
  if (getFills().size() != inputs || getEntries().size() != inputs)
    return emitOpError("needs a fill and an entry count for each input");
  if (getSizes().size() != loops || getIndexNames().size() != loops)
    return emitOpError("needs a size and a name for each extent");
  if ((getGuarded() && getGuarded()->size() != inputs) ||
      (getBounds() && (getBounds()->size() != inputs + 1 ||
                       !llvm::all_of(*getBounds(), llvm::IsaPred<DenseI64ArrayAttr>))))
    return emitOpError("'guarded' needs a flag for each input, and 'bounds' a list for each map");
  if (!getStart() && !getDestination())
    return emitOpError("needs a start value or a destination");
  if (getDestination() && getDestination().getType() != getType())
    return emitOpError("must have its destination's type");
  if (static_cast<int64_t>(getShape().size()) != getType().getRank())
    return emitOpError("needs a size for each dimension of the result");

  SmallVector<Type> elements;
  for (unsigned tensor = 0; tensor <= inputs; ++tensor) {
    auto type = tensor < inputs ? cast<RankedTensorType>(getInputs()[tensor].getType()) : getType();
    AffineMap map = getMap(tensor);
    if (map.getNumDims() != loops || map.getNumSymbols() > tensor ||
        map.getNumResults() != type.getRank())
      return emitOpError("map #") << tensor << " does not lead from the indices to " << type;
    if (map.getNumSymbols() && getBoundsOf(tensor).size() != map.getNumResults())
      return emitOpError("map #") << tensor << " has symbols, and so needs bounds";
    for (unsigned symbol = 0; symbol < map.getNumSymbols(); ++symbol)
      if (map.isFunctionOfSymbol(symbol) &&
          (!elements[symbol].isSignlessInteger() ||
           cast<RankedTensorType>(getInputs()[symbol].getType()).getEncoding()))
        return emitOpError("input #") << symbol << " is a subscript, so it must be dense integers";
    elements.push_back(type.getElementType());
  }
  Type result = elements.back();
  if (!llvm::equal(getFills().getTypes(), ArrayRef(elements).drop_back()) ||
      (getStart() && getStart().getType() != result))
    return emitOpError("each fill and the start must have its tensor's element type");
  if (!llvm::equal(getBody().getArgumentTypes(), ArrayRef(elements).drop_back(!readsResult())))
    return emitOpError("the body must take an element of each input");

  auto yields = [&](Block &block, TypeRange types) {
    auto yield = block.empty() ? nullptr : dyn_cast<YieldOp>(block.back());
    return yield && llvm::equal(yield.getOperandTypes(), types);
  };
  if (!yields(getBody(), result) && !yields(getBody(), {result, IntegerType::get(getContext(), 1)}))
    return emitOpError("the body must yield an element of the result, and at most a condition");
  if (combines() && (readsResult() || !yields(getCombine().front(), result) ||
                     !llvm::equal(getCombine().getArgumentTypes(), ArrayRef<Type>{result, result})))
    return emitOpError("'combine' must fold two elements of the result into one");
  return success();
}

LogicalResult StoredOp::verify() {
  auto argument = dyn_cast<BlockArgument>(getElement());
  auto kernel = argument ? dyn_cast<KernelOp>(argument.getOwner()->getParentOp()) : nullptr;
  if (!kernel || argument.getOwner() != &kernel.getBody() ||
      argument.getArgNumber() >= kernel.getInputCount())
    return emitOpError("applies only to an element of a kernel's input");
  return success();
}

LogicalResult IndexOp::verify() {
  auto kernel = (*this)->getParentOfType<KernelOp>();
  if (!kernel || getLoop() >= kernel.getExtents().size())
    return emitOpError("must name an index of the kernel that holds it");
  return success();
}

} // namespace tenuis::ir
