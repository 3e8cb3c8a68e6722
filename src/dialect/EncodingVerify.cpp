// The rules that make an encoding valid. They are looser than `checkSupported`: MLIR's syntax
// admits encodings that nothing can store.

#include "dialect/EncodingMaps.h"
#include "dialect/SparseTensor.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

namespace tenuis::sparse {

using namespace mlir;

namespace {

using EmitError = function_ref<InFlightDiagnostic()>;

LogicalResult verifyLevel(EmitError emitError, ArrayRef<LevelType> types, size_t level) {
  const LevelType &type = types[level];
  const LevelType *parent = level > 0 ? &types[level - 1] : nullptr;
  bool belowSingleton = parent && parent->isBranchless();
  auto error = [&] { return emitError() << "level " << level << " is " << type.str(); };

  if (type.isFull() && !(type.unique && type.ordered))
    return error() << ", but a level that stores every coordinate is unique and ordered";
  if (type.splitsBuffers() && parent && !parent->splitsBuffers())
    return error() << ", so it must come before every other kind of level";
  if (type.mustBeLast() && level + 1 != types.size())
    return error() << ", so it must be the last";
  if (!type.isBranchless())
    return type.soa ? error() << ", but only a singleton can be 'soa'" : success();
  if (!belowSingleton && !(parent && parent->hasPositions()))
    return error() << ", so it must follow a compressed or singleton level";
  if (belowSingleton && type.soa != parent->soa)
    return error() << ", but neighbouring singletons must agree on 'soa'";
  return success();
}

LogicalResult verifyMaps(EmitError emitError, AffineMap dimToLvl, AffineMap lvlToDim) {
  if (dimToLvl.getNumDims() > dimToLvl.getNumResults())
    return emitError() << "the map has " << dimToLvl.getNumDims()
                       << " dimensions, and needs at least as many levels";
  std::string reason;
  if (!toDimLevelMap(dimToLvl, &reason) && dimToLvl.getNumSymbols() == 0)
    return emitError() << "the map has no inverse: " << reason;
  AffineMap inverse = inverseOf(dimToLvl);
  if (!lvlToDim || lvlToDim == inverse)
    return success();
  if (!inverse)
    return emitError() << "a map with symbols cannot state an inverse";
  return emitError() << "the stated inverse is " << AffineMapAttr::get(lvlToDim)
                     << ", but the map's is " << AffineMapAttr::get(inverse);
}

bool isZero(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return real.getValue().isZero();
  if (auto integer = dyn_cast<IntegerAttr>(number))
    return integer.getValue().isZero();
  auto pair = cast<complex::NumberAttr>(number);
  return pair.getReal().isZero() && pair.getImag().isZero();
}

} // namespace

LogicalResult SliceAttr::verify(EmitError emitError, int64_t offset, int64_t size, int64_t stride) {
  if (offset < 0 && offset != dynamic)
    return emitError() << "a slice's offset cannot be negative";
  if (size <= 0 && size != dynamic)
    return emitError() << "a slice's size must be positive or '?', not " << size;
  if (stride <= 0 && stride != dynamic)
    return emitError() << "a slice's stride must be positive or '?', not " << stride;
  return success();
}

LogicalResult EncodingAttr::verify(EmitError emitError, ArrayRef<LevelType> lvlTypes,
                                   AffineMap dimToLvl, AffineMap lvlToDim, unsigned posWidth,
                                   unsigned crdWidth, Attribute explicitVal, Attribute implicitVal,
                                   ArrayRef<SliceAttr> dimSlices) {
  if (lvlTypes.empty() || !dimToLvl)
    return emitError() << "an encoding needs a map with at least one level";
  if (dimToLvl.getNumResults() != lvlTypes.size())
    return emitError() << "the map has " << dimToLvl.getNumResults() << " levels, but there are "
                       << lvlTypes.size() << " level types";
  for (unsigned width : {posWidth, crdWidth})
    if (!llvm::is_contained({0U, 8U, 16U, 32U, 64U}, width))
      return emitError() << "a width must be 0, 8, 16, 32 or 64, not " << width;
  for (Attribute value : {explicitVal, implicitVal})
    if (value && !isa<FloatAttr, IntegerAttr, complex::NumberAttr>(value))
      return emitError() << "an explicit or implicit value must be a number, not " << value;
  for (size_t level = 0; level < lvlTypes.size(); ++level)
    if (failed(verifyLevel(emitError, lvlTypes, level)))
      return failure();
  if (!dimSlices.empty() &&
      (dimSlices.size() != lvlTypes.size() || dimSlices.size() != dimToLvl.getNumDims()))
    return emitError() << "a slice needs one level for each dimension, but has " << dimSlices.size()
                       << " sliced dimensions and " << lvlTypes.size() << " levels";
  return verifyMaps(emitError, dimToLvl, lvlToDim);
}

LogicalResult EncodingAttr::verifyEncoding(ArrayRef<int64_t> shape, Type elementType,
                                           EmitError emitError) const {
  if (shape.empty())
    return emitError() << "a tensor of rank 0 cannot be sparse";
  if (shape.size() != getDimRank())
    return emitError() << "the tensor has rank " << shape.size() << ", but its encoding has rank "
                       << getDimRank();
  for (Attribute value : {getExplicitVal(), getImplicitVal()})
    if (value && cast<TypedAttr>(value).getType() != elementType)
      return emitError() << "the encoding's value " << value << " must have the element type "
                         << elementType;
  if (getImplicitVal() && !isZero(getImplicitVal()))
    return emitError() << "'implicitVal' is " << getImplicitVal() << ", but only zero is allowed";
  return success();
}

} // namespace tenuis::sparse
