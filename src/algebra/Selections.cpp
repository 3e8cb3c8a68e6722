#include "algebra/Selections.h"

#include "algebra/Temporaries.h"
#include "dialect/SparseTensor.h"
#include "plan/Estimates.h"
#include "plan/Result.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Null unless the epilogue can be computed from the rows of this input, one element at a time.
std::optional<Selection> selectionThrough(ir::KernelOp epilogue, unsigned input) {
  auto producer = epilogue.getInputs()[input].getDefiningOp<ir::KernelOp>();
  if (!producer || !hasReduction(producer) || !isPrivateTo(producer, epilogue) ||
      !isPlain(epilogue) || hasReduction(epilogue) || !epilogue.getMap(input).isPermutation() ||
      llvm::count(epilogue.getInputs(), producer.getResult()) > 1)
    return std::nullopt;
  NestModel model(Member::leading(epilogue));
  if (model.variables.size() != epilogue.getExtents().size() ||
      !llvm::all_of(model.operands, std::mem_fn(&TensorUse::isWalkable)))
    return std::nullopt;
  Selection selection{topOf(epilogue), epilogue, /*takesAll=*/true};
  if (!sparse::encodingOf(producer.getType()))
    return selection;
  // Padding counts as present, and only a stored tensor has any.
  if (hasPadding(producer.getType()))
    return std::nullopt;
  Formula visited = PresenceAnalysis(epilogue).visited();
  selection.takesAll = !visited.needs(input);
  if (selection.takesAll && Estimates(epilogue).density(visited) <= thresholds.densestMask)
    return std::nullopt;
  return selection;
}

void takeOrderOf(ir::KernelOp epilogue, unsigned input) {
  auto producer = epilogue.getInputs()[input].getDefiningOp<ir::KernelOp>();
  auto setMap = [](ir::KernelOp kernel, unsigned tensor, AffineMap map) {
    SmallVector<Attribute> maps(kernel.getMaps().getValue());
    maps[tensor] = AffineMapAttr::get(map);
    kernel.setMapsAttr(ArrayAttr::get(kernel.getContext(), maps));
  };
  AffineMap order = inversePermutation(epilogue.getMap(input));
  RankedTensorType type = producer.getType();
  setMap(producer, producer.getInputCount(), order.compose(producer.getResultMap()));
  setMap(epilogue, input, epilogue.getResultMap());
  producer.getShapeMutable().assign(
      applyPermutationMap<Value>(order, llvm::to_vector(producer.getShape())));
  producer.getResult().setType(
      RankedTensorType::get(applyPermutationMap(order, type.getShape()), type.getElementType()));
  if (!type.getEncoding())
    return;
  Encoding own = sparse::encodingOf(epilogue.getType()).getFormat();
  setResultEncoding(producer, {own.map, own.levelTypes}, /*hasWidePositions=*/true);
}

} // namespace

void bringProducerToSelection(ir::KernelOp kernel) {
  for (unsigned input = 0; topOf(kernel) && input < kernel.getInputCount(); ++input) {
    if (!selectionThrough(kernel, input))
      continue;
    takeOrderOf(kernel, input);
    return kernel.getInputs()[input].getDefiningOp()->moveBefore(kernel);
  }
}

std::optional<Selection> selectionAfter(ir::KernelOp producer) {
  Operation *next = producer->getNextNode();
  while (isa_and_nonnull<bufferization::DeallocTensorOp>(next))
    next = next->getNextNode();
  auto epilogue = dyn_cast_or_null<ir::KernelOp>(next);
  for (unsigned input = 0; epilogue && topOf(epilogue) && input < epilogue.getInputCount(); ++input)
    if (epilogue.getInputs()[input] == producer && epilogue.getMap(input).isIdentity())
      return selectionThrough(epilogue, input);
  return std::nullopt;
}

} // namespace tenuis
