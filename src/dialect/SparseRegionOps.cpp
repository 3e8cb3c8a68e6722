// Builds and verifies the ops of SparseRegionOps.td.

#include "dialect/SparseTensor.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallSet.h"

#include <bit>

namespace tenuis::sparse {

using namespace mlir;

namespace {

/// Checks that a region, unless empty, is one block from `arguments` to `yielded`.
LogicalResult verifyRegion(Region &region, const Twine &name, TypeRange arguments,
                           TypeRange yielded) {
  if (region.empty())
    return success();
  auto error = [&] { return region.getParentOp()->emitOpError() << name << " must "; };
  Block &block = region.front();
  if (!llvm::equal(block.getArgumentTypes(), arguments))
    return error() << "take (" << arguments << "), but takes (" << TypeRange(block.getArguments())
                   << ")";
  auto yield = block.empty() ? YieldOp() : dyn_cast<YieldOp>(block.back());
  if (!yield || !region.hasOneBlock())
    return error() << "be one block that ends in 'sparse_tensor.yield'";
  if (!llvm::equal(yield.getOperandTypes(), yielded))
    return error() << "yield (" << yielded << "), but yields (" << TypeRange(yield.getOperands())
                   << ")";
  return success();
}

/// Checks the `left` or `right` side of a `binary`.
LogicalResult verifySide(BinaryOp op, Region &region, StringRef side, bool isIdentity,
                         Type operand) {
  if (isIdentity && region.empty() && operand != op.getType())
    return op.emitOpError() << "has '" << side << "=identity', which cannot turn " << operand
                            << " into " << op.getType();
  return verifyRegion(region, "region '" + side + "'", operand, op.getType());
}

LogicalResult verifyCarried(Operation *loop, ValueRange inits) {
  if (!llvm::equal(inits.getTypes(), loop->getResultTypes()))
    return loop->emitOpError() << "carries (" << TypeRange(inits) << "), but returns ("
                               << TypeRange(loop->getResults()) << ")";
  return success();
}

LogicalResult verifyUsedLevels(Operation *loop, uint64_t used, uint64_t levels) {
  if (std::cmp_greater(std::bit_width(used), levels))
    return loop->emitOpError() << "names coordinate " << std::bit_width(used) - 1
                               << " of a space whose last is " << levels - 1;
  return success();
}

/// The types of a body's arguments in `iterate` and `coiterate`, up to the iterators.
SmallVector<Type> carriedAndCoordinates(Operation *loop, uint64_t usedLevels) {
  SmallVector<Type> types(loop->getResultTypes());
  types.append(std::popcount(usedLevels), IndexType::get(loop->getContext()));
  return types;
}

SmallVector<Type> foreachArguments(RankedTensorType tensor, TypeRange carried) {
  SmallVector<Type> types(tensor.getRank(), IndexType::get(tensor.getContext()));
  types.push_back(tensor.getElementType());
  llvm::append_range(types, carried);
  return types;
}

LogicalResult verifyIterator(Operation *op, Type tensor, IteratorType iterator, uint64_t end) {
  if (iterator.getEncoding() != encodingOf(tensor))
    return op->emitOpError() << "needs an iterator with the tensor's encoding";
  if (iterator.getHiLvl() != end)
    return op->emitOpError() << "needs an iterator whose last level is " << end - 1 << ", not "
                             << iterator.getHiLvl() - 1;
  return success();
}

} // namespace

LogicalResult UnaryOp::verify() {
  Region &absent = getAbsentRegion();
  if (failed(verifyRegion(getPresentRegion(), "region 'present'", getX().getType(), getType())) ||
      failed(verifyRegion(absent, "region 'absent'", {}, getType())))
    return failure();
  if (absent.empty())
    return success();
  Value fill = absent.front().back().getOperand(0);
  Block *home = fill.getParentBlock();
  bool isConstant = fill.getDefiningOp() && fill.getDefiningOp()->hasTrait<OpTrait::ConstantLike>();
  if (!isConstant && (home == &absent.front() || home == (*this)->getBlock()))
    return emitOpError() << "region 'absent' must yield a constant or a value from outside the "
                         << "op's block, so that all absent entries agree";
  return success();
}

LogicalResult BinaryOp::verify() {
  Type x = getX().getType(), y = getY().getType();
  return success(
      succeeded(verifyRegion(getOverlapRegion(), "region 'overlap'", {x, y}, getType())) &&
      succeeded(verifySide(*this, getLeftRegion(), "left", getLeftIdentity(), x)) &&
      succeeded(verifySide(*this, getRightRegion(), "right", getRightIdentity(), y)));
}

LogicalResult ReduceOp::verify() {
  Type type = getX().getType();
  return verifyRegion(getRegion(), "body", {type, type}, type);
}

LogicalResult SelectOp::verify() {
  return verifyRegion(getRegion(), "body", getX().getType(), IntegerType::get(getContext(), 1));
}

void ForeachOp::build(OpBuilder &builder, OperationState &state, Value tensor, ValueRange inits,
                      ForeachBody body) {
  build(builder, state, inits.getTypes(), tensor, inits, AffineMapAttr());
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<Type> types = foreachArguments(type, inits.getTypes());
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(state.regions.front().get(), {}, types,
                                     SmallVector<Location>(types.size(), state.location));
  ValueRange arguments = block->getArguments();
  SmallVector<Value> next = body(arguments.take_front(type.getRank()), arguments[type.getRank()],
                                 arguments.take_back(inits.size()));
  builder.setInsertionPointToEnd(block);
  YieldOp::create(builder, state.location, next);
}

LogicalResult ForeachOp::verify() {
  RankedTensorType type = getTensor().getType();
  size_t levels = encodingOf(type) ? encodingOf(type).getLvlRank() : type.getRank();
  if (std::optional<AffineMap> order = getOrder(); order && order->getNumDims() != levels)
    return emitOpError() << "has an order for " << order->getNumDims()
                         << " levels, but the tensor has " << levels;
  if (failed(verifyCarried(*this, getInitArgs())))
    return failure();
  return verifyRegion(getRegion(), "body", foreachArguments(type, getResultTypes()),
                      getResultTypes());
}

LogicalResult ExtractIterationSpaceOp::inferReturnTypes(MLIRContext *context,
                                                        std::optional<Location> loc, Adaptor op,
                                                        SmallVectorImpl<Type> &types) {
  EncodingAttr encoding = encodingOf(op.getTensor().getType());
  if (!encoding)
    return emitOptionalError(loc, "expected a sparse tensor, not ", op.getTensor().getType());
  types.push_back(IterSpaceType::get(context, encoding, op.getLoLvl(), op.getHiLvl()));
  return success();
}

LogicalResult ExtractIterationSpaceOp::verify() {
  if (getLoLvl() >= getHiLvl())
    return emitOpError() << "has no levels from " << getLoLvl() << " up to " << getHiLvl();
  if (getLoLvl() == 0)
    return getParentIter() ? emitOpError() << "takes no parent iterator at level 0" : success();
  if (!getParentIter())
    return emitOpError() << "needs a parent iterator below level 0";
  return verifyIterator(*this, getTensor().getType(), getParentIter().getType(), getLoLvl());
}

LogicalResult ExtractValueOp::verify() {
  Type tensor = getTensor().getType();
  return verifyIterator(*this, tensor, getIterator().getType(), encodingOf(tensor).getLvlRank());
}

LogicalResult IterateOp::verify() {
  if (failed(verifyCarried(*this, getInitArgs())) ||
      failed(verifyUsedLevels(*this, getCrdUsedLvls(), getSpaceDim())))
    return failure();
  SmallVector<Type> arguments = carriedAndCoordinates(*this, getCrdUsedLvls());
  arguments.push_back(getIterSpace().getType().getIteratorType());
  return verifyRegion(getRegion(), "body", arguments, getResultTypes());
}

LogicalResult CoIterateOp::verify() {
  if (getIterSpaces().empty() || getCases().empty())
    return emitOpError() << "needs at least one space and one case";
  if (getCases().size() != getNumRegions())
    return emitOpError() << "has " << getCases().size() << " cases but " << getNumRegions()
                         << " regions";
  if (failed(verifyCarried(*this, getInitArgs())) ||
      failed(verifyUsedLevels(*this, getCrdUsedLvls(), getSpaceDim())))
    return failure();

  llvm::SmallSet<uint64_t, 8> seen;
  for (unsigned index = 0; index < getNumRegions(); ++index) {
    uint64_t spaces = getCaseSpaces(index);
    if (std::cmp_greater(std::bit_width(spaces), getIterSpaces().size()))
      return emitOpError() << "case " << index << " names a space that the op does not have";
    if (!seen.insert(spaces).second)
      return emitOpError() << "case " << index << " repeats an earlier one";
    SmallVector<Type> arguments = carriedAndCoordinates(*this, getCrdUsedLvls());
    for (uint64_t rest = spaces; rest != 0; rest &= rest - 1) {
      Value space = getIterSpaces()[std::countr_zero(rest)];
      arguments.push_back(cast<IterSpaceType>(space.getType()).getIteratorType());
    }
    if (failed(verifyRegion(getRegion(index), "case " + Twine(index), arguments, getResultTypes())))
      return failure();
  }
  return success();
}

} // namespace tenuis::sparse
