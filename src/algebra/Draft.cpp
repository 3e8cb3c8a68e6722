#include "algebra/Draft.h"

#include "dialect/SparseTensor.h"
#include "emit/Numbers.h"
#include "emit/Point.h"
#include "format/Limits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "plan/Presence.h"
#include "plan/Result.h"

namespace tenuis {

using namespace mlir;

namespace {

bool gathers(AffineExpr subscript) {
  return subscriptMap(maxLoopVariables, subscript, subscript.getContext()).getNumSymbols() > 0;
}

std::vector<KernelIndex> indicesAt(ir::KernelOp kernel, ArrayRef<unsigned> places) {
  std::vector<KernelIndex> all = KernelParts::of(kernel).indices, chosen;
  for (unsigned place : places)
    chosen.push_back(all[place]);
  return chosen;
}

Source renumbered(ir::KernelOp kernel, ArrayRef<unsigned> places) {
  Source source{kernel, SmallVector<AffineExpr>(kernel.getExtents().size(),
                                                getAffineConstantExpr(0, kernel.getContext()))};
  for (auto [place, index] : llvm::enumerate(places))
    source.indices[index] = getAffineDimExpr(place, kernel.getContext());
  return source;
}

KernelParts partsOverResult(ir::KernelOp kernel) {
  KernelParts parts = KernelParts::of(kernel);
  parts.indices = indicesAt(kernel, keptIndices(kernel));
  parts.map = AffineMap::getMultiDimIdentityMap(parts.indices.size(), kernel.getContext());
  return parts;
}

} // namespace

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
    if (known.tensor == input.tensor && known.map == input.map &&
        known.isGuarded == input.isGuarded)
      return element;
  parts.inputs.push_back(input);
  return body.addArgument(input.fill.getType(), b.getLoc());
}

Value Draft::read(ir::KernelOp producer, ArrayRef<unsigned> indices) {
  return read(
      {KernelParts::of(producer).name, producer, producer.getStart(),
       AffineMap::getMultiDimMapWithTargets(parts.indices.size(), indices, b.getContext())});
}

AffineMap Draft::mapOf(Source &source, AffineMap map) {
  SmallVector<AffineExpr> symbols(map.getNumSymbols(), b.getAffineConstantExpr(0));
  for (auto [input, symbol] : llvm::enumerate(symbols))
    if (map.isFunctionOfSymbol(input))
      symbol = b.getAffineSymbolExpr(
          cast<BlockArgument>(copy(source, source.kernel.getBody().getArgument(input)))
              .getArgNumber());
  auto subscripts = llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
    return subscript.replaceDimsAndSymbols(source.indices, symbols);
  });
  return subscriptMap(parts.indices.size(), subscripts, b.getContext());
}

KernelInput Draft::inputOf(Source &source, unsigned number) {
  KernelInput input = KernelParts::of(source.kernel).inputs[number];
  AffineMap own = std::exchange(input.map, mapOf(source, input.map));
  if (!input.map.getNumSymbols())
    return input;
  input.bounds.resize(own.getNumResults(), ShapedType::kDynamic);
  for (auto [bound, old, subscript] :
       llvm::zip_equal(input.bounds, own.getResults(), input.map.getResults()))
    if (bound == ShapedType::kDynamic && gathers(subscript))
      bound = isa<AffineDimExpr>(old)
                  ? source.kernel.getSizes()[cast<AffineDimExpr>(old).getPosition()]
                  : -1;
  return input;
}

Val Draft::valueOf(AffineExpr subscript) {
  Type word = b.getI64Type();
  if (auto index = dyn_cast<AffineDimExpr>(subscript))
    return b(b.make<ir::IndexOp>(b.getIndexType(), index.getPosition())).to(word);
  if (auto input = dyn_cast<AffineSymbolExpr>(subscript))
    return b(castNumber(b, body.getArgument(input.getPosition()), word));
  if (auto number = dyn_cast<AffineConstantExpr>(subscript))
    return b.constant(b.getI64IntegerAttr(number.getValue()), word);
  auto binary = cast<AffineBinaryOpExpr>(subscript);
  Val left = valueOf(binary.getLHS()), right = valueOf(binary.getRHS());
  return subscript.getKind() == AffineExprKind::Add ? left + right : left * right;
}

Value Draft::copy(Source &source, Value value) {
  if (value.getParentBlock() != &source.kernel.getBody() || source.copies.contains(value))
    return source.copies.lookupOrDefault(value);
  if (auto element = dyn_cast<BlockArgument>(value)) {
    source.copies.map(value, read(inputOf(source, element.getArgNumber())));
  } else if (auto index = value.getDefiningOp<ir::IndexOp>()) {
    if (AffineExpr own = source.indices[index.getLoop()]; gathers(own)) {
      source.copies.map(value, valueOf(own).toIndex());
      return source.copies.lookup(value);
    }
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
  auto stored = [&](unsigned input) {
    Value element = copy(source, source.kernel.getBody().getArgument(input));
    return b(b.make<ir::StoredOp>(b.getI1Type(), element));
  };
  auto passes = [&](Value test) { return b(buildTest(b, copy(source, test))); };
  return formula.evaluate(b.boolean(false), b.boolean(true), stored, passes);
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

Extract::Extract(Builder &b, ir::KernelOp kernel, ArrayRef<unsigned> indices,
                 const std::string &name, size_t reduced)
    : source(renumbered(kernel, indices)),
      draft(b, indicesAt(kernel, indices),
            llvm::to_vector(llvm::seq<unsigned>(indices.size() - reduced)), name) {}

Epilogue::Epilogue(Builder &b, ir::KernelOp kernel)
    : source(renumbered(kernel, keptIndices(kernel))), draft(b, partsOverResult(kernel)) {}

Value Epilogue::read(ir::KernelOp producer, ArrayRef<unsigned> indices) {
  return draft.read(producer, llvm::map_to_vector(indices, [&](unsigned index) {
                      return cast<AffineDimExpr>(source.indices[index]).getPosition();
                    }));
}

SmallVector<unsigned> keptIndices(ir::KernelOp kernel) {
  return llvm::map_to_vector(kernel.getResultMap().getResults(), [](AffineExpr index) {
    return cast<AffineDimExpr>(index).getPosition();
  });
}

ir::KernelOp finishWithBodyOf(Draft &draft, Source &source) {
  Value term = draft.copy(source, source.kernel.getTermValue());
  Value condition = source.kernel.getCondition();
  ir::KernelOp kernel = draft.finish(term, condition ? draft.copy(source, condition) : nullptr);
  reduceLike(kernel, source.kernel);
  return kernel;
}

ir::KernelOp finishLike(Draft &draft, Source &source, Value condition) {
  ir::KernelOp old = source.kernel;
  Value term = draft.copy(source, old.getTermValue());
  if (!condition && old.getCondition())
    condition = draft.copy(source, old.getCondition());
  draft.parts.map = draft.mapOf(source, old.getResultMap());
  ir::KernelOp kernel = draft.finish(term, condition);
  reduceLike(kernel, old);
  kernel.setDistinct(old.getDistinct());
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
