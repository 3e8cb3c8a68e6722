// What the rest of the compiler asks of an encoding.

#include "dialect/EncodingMaps.h"
#include "dialect/SparseTensor.h"
#include "format/Fail.h"

namespace tenuis::sparse {

using namespace mlir;

static Type typeOfWidth(MLIRContext *context, unsigned width) {
  if (width == 0)
    return IndexType::get(context);
  return IntegerType::get(context, width);
}

EncodingAttr encodingOf(Type type) {
  auto tensor = dyn_cast_if_present<RankedTensorType>(type);
  return tensor ? dyn_cast_if_present<EncodingAttr>(tensor.getEncoding()) : EncodingAttr();
}

EncodingAttr EncodingAttr::get(MLIRContext *context, const Encoding &format) {
  AffineMap dimToLvl = dimToLvlOf(context, format.map);
  return get(context, format.levelTypes, dimToLvl, inverseOf(dimToLvl), format.positionWidth,
             format.coordinateWidth, {}, {}, {});
}

LogicalResult EncodingAttr::checkSupported(function_ref<InFlightDiagnostic()> emitError) const {
  std::string reason;
  if (toDimLevelMap(getDimToLvl(), &reason)) {
    try {
      getFormat().verify();
      return success();
    } catch (const Error &error) {
      reason = error.what();
    }
  }
  return emitError() << "cannot store a tensor in the encoding " << *this << ": " << reason;
}

Encoding EncodingAttr::getFormat() const {
  std::string reason;
  std::optional<DimLevelMap> map = toDimLevelMap(getDimToLvl(), &reason);
  if (!map)
    fail(Error::Kind::Internal, "an unsupported encoding was not refused: ", reason);
  return {std::move(*map), getLvlTypes().vec(), getPosWidth(), getCrdWidth()};
}

Shape EncodingAttr::getLevelShape(ArrayRef<int64_t> dimensionShape) const {
  std::optional<DimLevelMap> map = toDimLevelMap(getDimToLvl());
  if (!map) {
    Shape shape;
    for (AffineExpr expr : getDimToLvl().getResults()) {
      auto whole = dyn_cast<AffineDimExpr>(expr);
      shape.push_back(whole ? dimensionShape[whole.getPosition()] : dynamicSize);
    }
    return shape;
  }
  // A type may have a size that its block does not divide; only storing it is an error.
  Shape divisible = dimensionShape.vec();
  for (Level level : map->levels())
    if (int64_t &size = divisible[(*map)[level].dimension]; size % (*map)[level].block != 0)
      size = dynamicSize;
  return map->levelShape(divisible);
}

std::optional<unsigned> EncodingAttr::getInterleavedStart() const {
  ArrayRef<LevelType> types = getLvlTypes();
  for (unsigned level = 1; level < types.size(); ++level)
    if (types[level].isInterleaved())
      return level - 1;
  return std::nullopt;
}

EncodingAttr EncodingAttr::withoutSlices() const {
  return get(getContext(), getLvlTypes(), getDimToLvl(), getLvlToDim(), getPosWidth(),
             getCrdWidth(), getExplicitVal(), getImplicitVal(), {});
}

Type EncodingAttr::getPositionType() const { return typeOfWidth(getContext(), getPosWidth()); }

Type EncodingAttr::getCoordinateType() const { return typeOfWidth(getContext(), getCrdWidth()); }

} // namespace tenuis::sparse
