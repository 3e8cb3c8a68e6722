// Verifies and folds the ops of SparseTensorOps.td.

#include "dialect/SparseTensor.h"
#include "format/StorageLayout.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

std::string sizeText(int64_t size) { return size == dynamicSize ? "?" : std::to_string(size); }

/// Checks the arrays that stand for a tensor's buffers in `assemble` and `disassemble`.
LogicalResult verifyArrays(Operation *op, RankedTensorType tensor, TypeRange levelArrays,
                           RankedTensorType values) {
  EncodingAttr encoding = encodingOf(tensor);
  // The fields depend on the level types alone, and the real map may be one we cannot store.
  StorageLayout layout(
      {DimLevelMap::identity(encoding.getLvlRank()), encoding.getLvlTypes().vec()});
  if (levelArrays.size() != layout.values())
    return op->emitOpError() << "needs " << layout.values()
                             << " arrays of positions and coordinates, but has "
                             << levelArrays.size();
  for (auto [index, type] : llvm::enumerate(levelArrays)) {
    auto array = cast<RankedTensorType>(type);
    const Field &field = layout.fields()[index];
    bool isPositions = field.kind == FieldKind::Positions;
    Type element = isPositions ? encoding.getPositionType() : encoding.getCoordinateType();
    if (array.getElementType() != element)
      return op->emitOpError() << "needs " << element << " for the "
                               << (isPositions ? "positions" : "coordinates") << " of level "
                               << unsigned{field.level} << ", but has " << array;
    if (field.interleaved > 1 && (array.getRank() != 2 || array.getDimSize(1) != field.interleaved))
      return op->emitOpError() << "needs interleaved coordinates as a matrix of "
                               << field.interleaved << " columns, but has " << array;
  }
  if (values.getElementType() != tensor.getElementType())
    return op->emitOpError() << "needs values of type " << tensor.getElementType() << ", but has "
                             << values;
  return success();
}

/// Checks that two types' buffers have the same element types.
LogicalResult verifySameBufferTypes(Operation *op, RankedTensorType from, RankedTensorType to) {
  if (encodingOf(from).getPosWidth() != encodingOf(to).getPosWidth() ||
      encodingOf(from).getCrdWidth() != encodingOf(to).getCrdWidth())
    return op->emitOpError() << "cannot change the width of positions or coordinates";
  if (from.getElementType() != to.getElementType())
    return op->emitOpError() << "cannot change the element type from " << from.getElementType()
                             << " to " << to.getElementType();
  return success();
}

bool isUniqueCoo(EncodingAttr encoding) {
  ArrayRef<LevelType> types = encoding.getLvlTypes();
  return types.front().hasPositions() && types.back().unique &&
         std::ranges::all_of(types.drop_front(), &LevelType::isBranchless);
}

} // namespace

LogicalResult AssembleOp::verify() {
  if (!getType().hasStaticShape())
    return emitOpError() << "needs a result of static shape, since the arrays do not give one";
  return verifyArrays(*this, getType(), getLevels().getTypes(), getValues().getType());
}

LogicalResult DisassembleOp::verify() {
  if (getNumResults() % 2 != 0)
    return emitOpError() << "must return one length for each array";
  if (!llvm::equal(getOutLevels().getTypes(), getRetLevels().getTypes()) ||
      getOutValues().getType() != getRetValues().getType())
    return emitOpError() << "must return arrays of the types that it is given";
  return verifyArrays(*this, getTensor().getType(), getRetLevels().getTypes(),
                      getRetValues().getType());
}

LogicalResult ConvertOp::verify() {
  RankedTensorType from = getSource().getType(), to = getType();
  if (from.getRank() != to.getRank())
    return emitOpError() << "cannot change the rank from " << from.getRank() << " to "
                         << to.getRank();
  if (EncodingAttr encoding = encodingOf(to); encoding && encoding.isSlice())
    return emitOpError() << "cannot make a slice; use 'tensor.extract_slice'";
  for (auto [dimension, before, after] : llvm::enumerate(from.getShape(), to.getShape()))
    if (after != before && after != dynamicSize)
      return emitOpError() << "cannot change the size of dimension " << dimension << " from "
                           << sizeText(before) << " to " << after;
  return success();
}

// A sparse result has an owner who will free it, so even a copy to the same type stays.
OpFoldResult ConvertOp::fold(FoldAdaptor) {
  return getSource().getType() == getType() && !encodingOf(getType()) ? getSource() : Value();
}

LogicalResult ReinterpretMapOp::verify() {
  RankedTensorType from = getSource().getType(), to = getType();
  if (encodingOf(from).getLvlTypes() != encodingOf(to).getLvlTypes())
    return emitOpError() << "cannot change the number or the types of the levels";
  if (failed(verifySameBufferTypes(*this, from, to)))
    return failure();
  Shape before = encodingOf(from).getLevelShape(from.getShape());
  Shape after = encodingOf(to).getLevelShape(to.getShape());
  for (size_t level = 0; level < before.size(); ++level)
    if (before[level] != after[level])
      return emitOpError() << "cannot change the size of level " << level << " from "
                           << sizeText(before[level]) << " to " << sizeText(after[level]);
  return success();
}

OpFoldResult ReinterpretMapOp::fold(FoldAdaptor) {
  return getSource().getType() == getType() ? getSource() : Value();
}

LogicalResult ConcatenateOp::verify() {
  RankedTensorType result = getType();
  uint64_t joined = getDimension();
  if (getInputs().size() < 2)
    return emitOpError() << "needs at least two inputs";
  if (joined >= result.getShape().size())
    return emitOpError() << "joins along dimension " << getDimensionAttr().getInt()
                         << ", but the rank is " << result.getRank();

  SmallVector<int64_t> expected(result.getShape());
  std::optional<int64_t> total = 0;
  for (auto [index, type] : llvm::enumerate(getInputs().getTypes())) {
    auto input = cast<RankedTensorType>(type);
    if (!input.hasStaticShape() || input.getRank() != result.getRank())
      return emitOpError() << "needs inputs of static shape and rank " << result.getRank()
                           << ", but input " << index << " is " << input;
    for (auto [dimension, size] : llvm::enumerate(input.getShape())) {
      if (dimension == joined)
        continue;
      if (expected[dimension] != dynamicSize && expected[dimension] != size)
        return emitOpError() << "needs size " << expected[dimension] << " in dimension "
                             << dimension << ", but input " << index << " has " << size;
      expected[dimension] = size;
    }
    total = llvm::checkedAdd(*total, input.getDimSize(joined));
    if (!total)
      return emitOpError() << "joins sizes whose sum does not fit 64 bits";
  }
  if (expected[joined] != dynamicSize && expected[joined] != *total)
    return emitOpError() << "joins sizes that add up to " << *total << ", but the result has "
                         << expected[joined];
  return success();
}

LogicalResult ReorderCooOp::verify() {
  RankedTensorType from = getInputCoo().getType(), to = getType();
  for (RankedTensorType type : {from, to})
    if (!isUniqueCoo(encodingOf(type)))
      return emitOpError() << "needs a compressed level and then singletons, the last level "
                           << "unique, but has " << type;
  if (encodingOf(from).getDimToLvl() != encodingOf(to).getDimToLvl())
    return emitOpError() << "cannot change the map; use 'sparse_tensor.convert'";
  return verifySameBufferTypes(*this, from, to);
}

LogicalResult CompressOp::verify() {
  size_t outerLevels = encodingOf(getType()).getLvlRank() - 1;
  if (getLvlCoords().size() != outerLevels)
    return emitOpError() << "needs " << outerLevels
                         << " coordinates, for all levels but the last, but has "
                         << getLvlCoords().size();
  return success();
}

} // namespace tenuis::sparse
