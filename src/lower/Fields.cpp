#include "lower/Fields.h"

#include "emit/RuntimeCalls.h"

namespace tenuis {

using namespace mlir;
using sparse::SpecifierKind;

namespace {

std::pair<SpecifierKind, std::optional<uint64_t>> usedSizeOf(const Field &field) {
  if (field.kind == FieldKind::Values)
    return {SpecifierKind::ValMemSize, std::nullopt};
  return {field.kind == FieldKind::Positions ? SpecifierKind::PosMemSize
                                             : SpecifierKind::CrdMemSize,
          unsigned{field.level}};
}

} // namespace

SmallVector<Type> storageTypes(RankedTensorType type) {
  sparse::EncodingAttr attribute = sparse::encodingOf(type);
  SmallVector<Type> types;
  StorageLayout layout(attribute.getFormat());
  for (const Field &field : layout.fields()) {
    Type element = field.kind == FieldKind::Positions     ? attribute.getPositionType()
                   : field.kind == FieldKind::Coordinates ? attribute.getCoordinateType()
                                                          : type.getElementType();
    types.push_back(MemRefType::get(ShapedType::kDynamic, element));
  }
  types.push_back(sparse::StorageSpecifierType::get(attribute));
  if (attribute.isSlice())
    types.append(type.getRank(), IndexType::get(type.getContext()));
  return types;
}

Fields::Fields(Builder &b, Value tensor)
    : b(b), type(cast<RankedTensorType>(tensor.getType())),
      encoding(sparse::encodingOf(type).getFormat()), layout(encoding) {
  // Tensors and their parts are linked by casts, which cancel once every op is lowered.
  auto made = tensor.getDefiningOp<UnrealizedConversionCastOp>();
  ValueRange values =
      made ? ValueRange(made.getInputs())
           : b.make<UnrealizedConversionCastOp>(storageTypes(type), tensor).getResults();
  for (Value value : values)
    parts.emplace_back(b, value);
}

Fields::Fields(Builder &b, RankedTensorType type, ArrayRef<Val> levelSizes, ValueRange buffers)
    : b(b), type(type), encoding(sparse::encodingOf(type).getFormat()), layout(encoding) {
  Value sizes =
      b.make<sparse::SpecifierInitOp>(sparse::StorageSpecifierType::get(sparse::encodingOf(type)));
  for (auto [level, size] : llvm::enumerate(levelSizes))
    sizes = b.make<sparse::SpecifierSetOp>(sizes, SpecifierKind::LvlSize, level, size);
  for (Value buffer : buffers)
    parts.emplace_back(b, buffer);
  parts.emplace_back(b, sizes);
  for (auto [field, buffer] : llvm::enumerate(buffers))
    setUsed(field, b.sizeOf(buffer));
}

Value Fields::tensor() const {
  auto values = llvm::map_to_vector(parts, [](const Variable &part) -> Value { return *part; });
  return b.make<UnrealizedConversionCastOp>(type, values).getResult(0);
}

Value Fields::retyped(RankedTensorType other) const {
  auto buffers =
      llvm::map_to_vector(llvm::seq(layout.size()), [&](unsigned f) { return buffer(f); });
  Fields result(b, other, levelSizes(), buffers);
  for (unsigned field = 0; field < layout.size(); ++field)
    result.setUsed(field, used(field));
  return result.tensor();
}

Val Fields::used(unsigned field) const {
  auto [kind, level] = usedSizeOf(layout.fields()[field]);
  return b.fold<sparse::SpecifierGetOp>(specifier(), kind, level);
}

void Fields::setUsed(unsigned field, Val size) {
  auto [kind, level] = usedSizeOf(layout.fields()[field]);
  parts[layout.size()].set(b.make<sparse::SpecifierSetOp>(specifier(), kind, level, size));
}

void Fields::push(unsigned field, Value value, Val count) {
  if (count && count.isFalse())
    return;
  if (layout.fields()[field].kind != FieldKind::Values)
    value = b(value).to(getElementTypeOrSelf(buffer(field).getType()));
  auto pushed = b.make<sparse::PushBackOp>(used(field), buffer(field), value,
                                           count && count.constant() != 1 ? count : Value());
  setBuffer(field, pushed.getOutBuffer());
  setUsed(field, b(pushed.getNewSize()));
}

Val Fields::levelSize(Level level) const {
  int64_t known = sparse::encodingOf(type).isSlice()
                      ? dynamicSize
                      : encoding.map.levelShape(type.getShape())[level];
  if (known != dynamicSize)
    return b.index(known);
  return b.fold<sparse::SpecifierGetOp>(specifier(), SpecifierKind::LvlSize,
                                        std::optional<uint64_t>(level));
}

SmallVector<Val> Fields::levelSizes() const {
  SmallVector<Val> sizes;
  for (Level level : encoding.levels())
    sizes.push_back(levelSize(level));
  return sizes;
}

Val Fields::dimensionSize(Dimension dimension) const {
  if (sparse::encodingOf(type).isSlice())
    return *parts[layout.size() + 1 + dimension];
  Level level = encoding.map.outerLevel(dimension);
  return levelSize(level) * encoding.map[level].block;
}

std::pair<Val, Level> Fields::denseRun(Level first) const {
  Val product = b.index(1);
  unsigned level = first;
  for (; level < encoding.levelRank() && encoding[Level(level)].isFull(); ++level)
    product = checkedProduct(b, product, levelSize(Level(level)));
  return {product, Level(level)};
}

Val Fields::nodeCount(Level level) const {
  CoordinatePlace place = layout.coordinates(level);
  return used(place.field) / place.stride;
}

LevelBuffers Fields::buffersOf(Level level) const {
  LevelBuffers buffers{encoding[level], levelSize(level)};
  if (buffers.type.hasPositions())
    buffers.positions = buffer(layout.positions(level));
  if (buffers.type.hasCoordinates()) {
    CoordinatePlace place = layout.coordinates(level);
    buffers.coordinates = buffer(place.field);
    buffers.offset = place.offset;
    buffers.stride = place.stride;
  }
  return buffers;
}

SmallVector<Val> levelCoordinates(Builder &b, const DimLevelMap &map, ValueRange point) {
  SmallVector<Val> coordinates;
  for (Level level : map.levels())
    coordinates.push_back(map.levelCoordinate(level, b(point[map[level].dimension])));
  return coordinates;
}

SmallVector<Val> levelSizesOf(Builder &b, const DimLevelMap &map, ValueRange shape) {
  SmallVector<Val> sizes = levelCoordinates(b, map, shape);
  for (Level level : map.levels()) {
    if (map[level].part != LevelExpr::Part::Offset)
      continue;
    Val block = b.index(map[level].block);
    b.ifThen(sizes[level] > 0, [&] {
      callRuntime(b, RUNTIME(tenuis_try_uneven_block), shape[map[level].dimension], block);
    });
    sizes[level] = block;
  }
  return sizes;
}

Value withCapacity(Builder &b, Value buffer, Val needed, bool zeroSpare) {
  Val capacity = b.sizeOf(buffer);
  auto grow = [&] {
    Val doubled = callRuntime(b, RUNTIME(tenuis_rt_grown_capacity), capacity, needed);
    Value grown = reallocateBuffer(b, buffer, doubled);
    if (zeroSpare)
      fillBuffer(b, subBuffer(b, grown, capacity, doubled - capacity),
                 b.zero(getElementTypeOrSelf(buffer.getType())));
    return grown;
  };
  return b.guarded(needed > capacity, grow, buffer);
}

} // namespace tenuis
