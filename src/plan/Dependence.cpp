#include "plan/Dependence.h"

#include "format/Limits.h"

namespace tenuis {

using namespace mlir;

llvm::SetVector<Value> ancestorsOf(ir::KernelOp kernel, Value value) {
  llvm::SetVector<Value> ancestors;
  auto add = [&](Value source) {
    if (source.getParentBlock() == &kernel.getBody())
      ancestors.insert(source);
  };
  add(value);
  for (size_t next = 0; next < ancestors.size(); ++next)
    if (Operation *op = ancestors[next].getDefiningOp())
      llvm::for_each(op->getOperands(), add);
  return ancestors;
}

bool isSubscript(ir::KernelOp kernel, unsigned input) {
  return llvm::any_of(kernel.getMaps().getAsValueRange<AffineMapAttr>(),
                      [&](AffineMap map) { return map.isFunctionOfSymbol(input); });
}

uint64_t allIndicesOf(ir::KernelOp kernel) {
  return llvm::maskTrailingOnes<uint64_t>(kernel.getExtents().size());
}

SmallVector<unsigned> membersOf(uint64_t indices) {
  return llvm::filter_to_vector(llvm::seq(maxLoopVariables),
                                [&](unsigned index) { return indices >> index & 1; });
}

uint64_t indicesOf(AffineMap map) {
  uint64_t indices = 0;
  for (unsigned index = 0; index < map.getNumDims(); ++index)
    indices |= uint64_t{map.isFunctionOfDim(index)} << index;
  return indices;
}

uint64_t indicesOf(ir::KernelOp kernel, AffineExpr subscript) {
  uint64_t indices = 0;
  subscript.walk([&](AffineExpr part) {
    if (auto index = dyn_cast<AffineDimExpr>(part))
      indices |= uint64_t{1} << index.getPosition();
    else if (auto input = dyn_cast<AffineSymbolExpr>(part))
      indices |= indicesOf(kernel, Value(kernel.getBody().getArgument(input.getPosition())));
  });
  return indices;
}

uint64_t indicesOf(ir::KernelOp kernel, Value value) {
  uint64_t indices = 0;
  for (Value source : ancestorsOf(kernel, value)) {
    if (auto index = source.getDefiningOp<ir::IndexOp>())
      indices |= uint64_t{1} << index.getLoop();
    else if (auto element = dyn_cast<BlockArgument>(source))
      for (AffineExpr subscript : kernel.getMap(element.getArgNumber()).getResults())
        indices |= indicesOf(kernel, subscript);
  }
  return indices;
}

} // namespace tenuis
