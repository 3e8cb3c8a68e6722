// Builds, verifies and folds the ops of SparseStorageOps.td.

#include "dialect/SparseTensor.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

/// Infers the type of a view of one of a tensor's buffers. This runs before any verifier when an
/// op is built, so it trusts nothing.
LogicalResult inferView(std::optional<Location> loc, Value tensor,
                        function_ref<Type(EncodingAttr)> elementType, bool strided,
                        SmallVectorImpl<Type> &types) {
  EncodingAttr encoding = encodingOf(tensor.getType());
  if (!encoding)
    return emitOptionalError(loc, "expected a sparse tensor, not ", tensor.getType());
  Type element = elementType(encoding);
  if (!MemRefType::isValidElementType(element))
    return emitOptionalError(loc, "a buffer cannot hold ", element);
  Shape shape = encoding.getLevelShape(cast<RankedTensorType>(tensor.getType()).getShape());
  shape.resize(std::ranges::count_if(encoding.getLvlTypes(), &LevelType::splitsBuffers));
  shape.push_back(dynamicSize);
  MemRefLayoutAttrInterface layout;
  if (strided)
    layout = StridedLayoutAttr::get(encoding.getContext(), dynamicSize,
                                    Shape(shape.size(), dynamicSize));
  types.push_back(MemRefType::get(shape, element, layout));
  return success();
}

LogicalResult verifyLevel(Operation *op, EncodingAttr encoding, uint64_t level) {
  if (level >= encoding.getLvlRank())
    return op->emitOpError() << "asks for level " << static_cast<int64_t>(level)
                             << ", but the last is " << encoding.getLvlRank() - 1;
  return success();
}

LogicalResult verifyViewElement(Operation *op, Type expected) {
  Type actual = getElementTypeOrSelf(op->getResult(0));
  if (actual != expected)
    return op->emitOpError() << "views a buffer of " << expected << ", not of " << actual;
  return success();
}

LogicalResult verifySliceDimension(Operation *op, RankedTensorType slice, uint64_t dimension) {
  if (dimension >= slice.getShape().size())
    return op->emitOpError() << "asks for dimension " << static_cast<int64_t>(dimension)
                             << ", but the rank is " << slice.getRank();
  return success();
}

LogicalResult verifySpecifierAccess(Operation *op, StorageSpecifierType type, SpecifierKind kind,
                                    std::optional<uint64_t> level) {
  EncodingAttr encoding = type.getEncoding();
  if (kind == SpecifierKind::ValMemSize)
    return level ? op->emitOpError() << "takes no level with 'val_mem_sz'" : success();
  if (!level)
    return op->emitOpError() << "needs 'at' and a level after '" << stringifyEnum(kind) << "'";
  if ((kind == SpecifierKind::DimOffset || kind == SpecifierKind::DimStride) && !encoding.isSlice())
    return op->emitOpError() << "asks for '" << stringifyEnum(kind) << "', which only slices have";
  if (failed(verifyLevel(op, encoding, *level)))
    return failure();
  if (kind == SpecifierKind::PosMemSize && encoding.getLvlTypes()[*level].isBranchless())
    return op->emitOpError() << "asks for the positions of singleton level " << *level
                             << ", which has none";
  return success();
}

template <typename Op>
void addSpecifierAccess(OpBuilder &builder, OperationState &state, SpecifierKind kind,
                        std::optional<uint64_t> level) {
  auto &properties = state.getOrAddProperties<typename Op::Properties>();
  properties.specifierKind = SpecifierKindAttr::get(builder.getContext(), kind);
  if (level)
    properties.level = builder.getIndexAttr(static_cast<int64_t>(*level));
}

} // namespace

LogicalResult PositionsOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc, Adaptor op,
                                            SmallVectorImpl<Type> &types) {
  return inferView(loc, op.getTensor(), std::mem_fn(&EncodingAttr::getPositionType), false, types);
}

LogicalResult PositionsOp::verify() {
  EncodingAttr encoding = encodingOf(getTensor().getType());
  if (failed(verifyLevel(*this, encoding, getLevel())))
    return failure();
  return verifyViewElement(*this, encoding.getPositionType());
}

LogicalResult CoordinatesOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                              Adaptor op, SmallVectorImpl<Type> &types) {
  EncodingAttr encoding = encodingOf(op.getTensor().getType());
  std::optional<unsigned> start = encoding ? encoding.getInterleavedStart() : std::nullopt;
  return inferView(loc, op.getTensor(), std::mem_fn(&EncodingAttr::getCoordinateType),
                   start && op.getLevel() >= *start, types);
}

LogicalResult CoordinatesOp::verify() {
  EncodingAttr encoding = encodingOf(getTensor().getType());
  if (failed(verifyLevel(*this, encoding, getLevel())))
    return failure();
  return verifyViewElement(*this, encoding.getCoordinateType());
}

LogicalResult CoordinatesBufferOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                                                    Adaptor op, SmallVectorImpl<Type> &types) {
  return inferView(loc, op.getTensor(), std::mem_fn(&EncodingAttr::getCoordinateType), false,
                   types);
}

LogicalResult CoordinatesBufferOp::verify() {
  EncodingAttr encoding = encodingOf(getTensor().getType());
  if (!encoding.getInterleavedStart())
    return emitOpError() << "needs interleaved coordinates: a singleton level that is not 'soa'";
  return verifyViewElement(*this, encoding.getCoordinateType());
}

LogicalResult ValuesOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc, Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  auto elementType = [&](EncodingAttr) { return getElementTypeOrSelf(op.getTensor()); };
  return inferView(loc, op.getTensor(), elementType, false, types);
}

LogicalResult ValuesOp::verify() {
  return verifyViewElement(*this, getTensor().getType().getElementType());
}

void LvlOp::build(OpBuilder &builder, OperationState &state, Value source, int64_t level) {
  Value index = arith::ConstantIndexOp::create(builder, state.location, level);
  build(builder, state, source, index);
}

std::optional<uint64_t> LvlOp::getConstantLevel() { return getConstantIntValue(getIndex()); }

LogicalResult LvlOp::verify() {
  std::optional<uint64_t> level = getConstantLevel();
  return level ? verifyLevel(*this, encodingOf(getSource().getType()), *level) : success();
}

OpFoldResult LvlOp::fold(FoldAdaptor constants) {
  auto level = dyn_cast_if_present<IntegerAttr>(constants.getIndex());
  RankedTensorType type = getSource().getType();
  if (!level || level.getValue().uge(encodingOf(type).getLvlRank()))
    return {};
  int64_t size = encodingOf(type).getLevelShape(type.getShape())[level.getInt()];
  return size == dynamicSize ? IntegerAttr() : IntegerAttr::get(getType(), size);
}

LogicalResult CrdTranslateOp::verify() {
  size_t from = getEncoder().getDimRank(), to = getEncoder().getLvlRank();
  if (getDirection() == CrdDirection::LvlToDim)
    std::swap(from, to);
  if (getInCrds().size() != from || getOutCrds().size() != to)
    return emitOpError() << "must map " << from << " coordinates to " << to << ", not "
                         << getInCrds().size() << " to " << getOutCrds().size();
  return success();
}

LogicalResult SliceOffsetOp::verify() {
  return verifySliceDimension(*this, getSlice().getType(), getDim());
}

LogicalResult SliceStrideOp::verify() {
  return verifySliceDimension(*this, getSlice().getType(), getDim());
}

void SpecifierGetOp::build(OpBuilder &builder, OperationState &state, Value specifier,
                           SpecifierKind kind, std::optional<uint64_t> level) {
  state.addOperands(specifier);
  state.addTypes(builder.getIndexType());
  addSpecifierAccess<SpecifierGetOp>(builder, state, kind, level);
}

LogicalResult SpecifierGetOp::verify() {
  return verifySpecifierAccess(*this, getSpecifier().getType(), getSpecifierKind(), getLevel());
}

OpFoldResult SpecifierGetOp::fold(FoldAdaptor) {
  // A graph region allows a cycle of sets.
  llvm::SmallPtrSet<Operation *, 16> seen;
  for (auto set = getSpecifier().getDefiningOp<SpecifierSetOp>(); set && seen.insert(set).second;
       set = set.getSpecifier().getDefiningOp<SpecifierSetOp>())
    if (set.getSpecifierKind() == getSpecifierKind() && set.getLevel() == getLevel())
      return set.getValue();
  return {};
}

void SpecifierSetOp::build(OpBuilder &builder, OperationState &state, Value specifier,
                           SpecifierKind kind, std::optional<uint64_t> level, Value value) {
  state.addOperands({specifier, value});
  state.addTypes(specifier.getType());
  addSpecifierAccess<SpecifierSetOp>(builder, state, kind, level);
}

LogicalResult SpecifierSetOp::verify() {
  return verifySpecifierAccess(*this, getSpecifier().getType(), getSpecifierKind(), getLevel());
}

LogicalResult PushBackOp::verify() {
  std::optional<int64_t> count = getN() ? getConstantIntValue(getN()) : std::nullopt;
  if (count && *count < 1)
    return emitOpError() << "must append at least one element, not " << *count;
  return success();
}

LogicalResult SortOp::verify() {
  AffineMap keys = getPermMap();
  if (keys.getNumDims() == 0 || !keys.isPermutation())
    return emitOpError() << "needs a permutation of one or more keys, not " << getPermMapAttr();
  if (getNyAttr() && getNyAttr().getInt() < 0)
    return emitOpError() << "cannot have " << getNyAttr().getInt() << " payloads";
  std::optional<int64_t> records = getConstantIntValue(getN());
  if (!records || *records < 0)
    return success();

  auto verifyHolds = [&](Value buffer, uint64_t width) -> LogicalResult {
    int64_t length = cast<MemRefType>(buffer.getType()).getDimSize(0);
    if (length != dynamicSize && std::cmp_less(length / width, *records))
      return emitOpError() << "sorts " << *records << " records of length " << width
                           << ", which do not fit " << buffer.getType();
    return success();
  };
  if (failed(verifyHolds(getXy(), keys.getNumDims() + getNy().value_or(0))))
    return failure();
  return success(llvm::all_of(getYs(), [&](Value y) { return succeeded(verifyHolds(y, 1)); }));
}

} // namespace tenuis::sparse
