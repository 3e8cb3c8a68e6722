#include "algebra/Draft.h"

#include "dialect/SparseTensor.h"
#include "emit/Numbers.h"
#include "emit/Point.h"
#include "plan/Presence.h"
#include "plan/Result.h"

namespace tenuis {

using namespace mlir;

Source Source::of(ir::KernelOp kernel) {
  AffineMap identity =
      AffineMap::getMultiDimIdentityMap(kernel.getExtents().size(), kernel.getContext());
  return {kernel, llvm::to_vector(identity.getResults())};
}

Source seenThrough(ir::KernelOp producer, ArrayRef<AffineExpr> subscripts, unsigned firstFresh) {
  Source source = Source::of(producer);
  for (AffineExpr &index : source.indices) {
    std::optional<unsigned> dimension = producer.getResultMap().getResultPosition(index);
    index =
        dimension ? subscripts[*dimension] : getAffineDimExpr(firstFresh++, producer.getContext());
  }
  return source;
}

Draft::Draft(Builder &b, KernelParts parts)
    : parts(std::move(parts)), b(b), place(b.saveInsertionPoint()) {
  this->parts.inputs.clear();
  b.setInsertionPointToEnd(&body);
}

Draft::Draft(Builder &b, std::vector<KernelIndex> indices, ArrayRef<unsigned> kept,
             std::string name)
    : Draft(b, {.indices = std::move(indices), .name = std::move(name)}) {
  parts.map = AffineMap::getMultiDimMapWithTargets(parts.indices.size(), kept, b.getContext());
  for (unsigned index : kept)
    parts.shape.push_back(parts.indices[index].extent);
}

Draft::~Draft() {
  if (b.getInsertionBlock() == &body)
    b.restoreInsertionPoint(place);
}

Value Draft::read(const KernelInput &input) {
  for (auto [known, element] : llvm::zip_equal(parts.inputs, body.getArguments()))
    if (known.tensor == input.tensor && known.map == input.map)
      return element;
  parts.inputs.push_back(input);
  return body.addArgument(input.fill.getType(), b.getLoc());
}

Value Draft::read(ir::KernelOp producer, ArrayRef<unsigned> indices) {
  return read(
      {KernelParts::of(producer).name, producer, producer.getStart(),
       AffineMap::getMultiDimMapWithTargets(parts.indices.size(), indices, b.getContext())});
}

Value Draft::copy(Source &source, Value value) {
  if (value.getParentBlock() != &source.kernel.getBody() || source.copies.contains(value))
    return source.copies.lookupOrDefault(value);
  if (auto element = dyn_cast<BlockArgument>(value)) {
    KernelInput input = KernelParts::of(source.kernel).inputs[element.getArgNumber()];
    input.map = input.map.replaceDimsAndSymbols(source.indices, {}, parts.indices.size(), 0);
    source.copies.map(value, read(input));
  } else if (auto index = value.getDefiningOp<ir::IndexOp>()) {
    Point point;
    for (unsigned loop = 0; loop < parts.indices.size(); ++loop)
      point.variables.push_back(source.indices[index.getLoop()].isFunctionOfDim(loop)
                                    ? b(b.make<ir::IndexOp>(b.getIndexType(), loop))
                                    : Val());
    source.copies.map(value, point.evaluate(b, source.indices[index.getLoop()]));
  } else {
    for (Value operand : value.getDefiningOp()->getOperands())
      copy(source, operand);
    b.clone(*value.getDefiningOp(), source.copies);
  }
  return source.copies.lookup(value);
}

Val Draft::holds(Source &source, const Formula &formula) {
  return formula.evaluate(b.boolean(false), b.boolean(true), [&](unsigned input) {
    Value element = copy(source, source.kernel.getBody().getArgument(input));
    return b(b.make<ir::StoredOp>(b.getI1Type(), element));
  });
}

ir::KernelOp Draft::finish(Value term, Value condition) {
  b.make<ir::YieldOp>(condition ? SmallVector<Value>{term, condition} : SmallVector<Value>{term});
  b.restoreInsertionPoint(place);
  if (!parts.type) {
    auto known = [&](Value size) { return b(size).constant().value_or(ShapedType::kDynamic); };
    parts.type = RankedTensorType::get(llvm::map_to_vector(parts.shape, known), term.getType());
  }
  ir::KernelOp kernel = createKernel(b, b.getLoc(), parts);
  for (auto [old, fresh] : llvm::zip_equal(body.getArguments(), kernel.getBody().getArguments()))
    old.replaceAllUsesWith(fresh);
  kernel.getBody().getOperations().splice(kernel.getBody().end(), body.getOperations());
  return kernel;
}

void reduceLike(ir::KernelOp kernel, ir::KernelOp other) {
  IRMapping copies;
  other.getCombine().cloneInto(&kernel.getCombine(), copies);
  kernel.setReassociate(other.getReassociate());
}

void addUpTerms(Builder &b, ir::KernelOp kernel) {
  setCombine(b, kernel, [&](Value sum, Value term) { return addNumbers(b, sum, term); });
  kernel.setReassociate(true);
}

void chooseTemporaryFormat(ir::KernelOp kernel, bool isExact) {
  setResultEncoding(kernel, chooseResultEncoding(kernel, isExact), /*hasWidePositions=*/true);
}

void replaceKernel(ir::KernelOp old, ir::KernelOp replacement) {
  for (Operation *user : old->getUsers())
    if (auto reader = dyn_cast<ir::KernelOp>(user);
        reader && old.getType() != replacement.getType())
      for (auto [input, fill] : llvm::zip_equal(reader.getInputs(), reader.getFillsMutable()))
        if (input == old)
          fill.set(replacement.getStart());
  old.replaceAllUsesWith(replacement.getResult());
  old.erase();
}

} // namespace tenuis
