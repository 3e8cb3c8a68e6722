// MLIR's ABI: making and releasing tensors.

#include "abi/Call.h"
#include "abi/Generated.h"
#include "abi/MlirAbi.h"
#include "abi/Status.h"
#include "format/Fail.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Insert.h"
#include "runtime/Memory.h"

#include <algorithm>

using namespace tenuis;

ElementType tenuis::decodeMlirType(uint32_t code) {
#define TENUIS_LIST(Suffix, type, ...) type,
  constexpr std::array types = {TENUIS_FOR_EACH_MLIR_TYPE(TENUIS_LIST, )};
  if (code < 1 || code > types.size())
    fail(Error::Kind::Type, code, " is not one of MLIR's element types");
  return types[code - 1];
}

DimLevelMap tenuis::decodeMlirMap(size_t dimensionRank, const VectorMemref &levels) {
  // A word has the dimension in its lowest bits, then the block's size, and the part at the top.
  constexpr unsigned fieldBits = 20, partShift = 60;
  constexpr uint64_t fieldMask = (1U << fieldBits) - 1;
  constexpr std::array parts = {LevelExpr::Part::Whole, LevelExpr::Part::Block,
                                LevelExpr::Part::Offset};
  std::vector<LevelExpr> exprs;
  for (uint64_t word : levels.elements<uint64_t>()) {
    uint64_t part = word >> partShift;
    if (part >= parts.size())
      refuse(word, " does not map a dimension to a level");
    exprs.push_back({Dimension(word & fieldMask), parts[part],
                     part == 0 ? 1 : static_cast<int64_t>(word >> fieldBits & fieldMask)});
  }
  return {static_cast<unsigned>(dimensionRank), std::move(exprs)};
}

namespace {

enum class Action : uint32_t { Empty, FromReader, FromBuffers, SortInPlace };

unsigned decodeWidth(uint32_t code) {
#define TENUIS_LIST_WIDTH(width) width##U,
  constexpr std::array widths = {TENUIS_FOR_EACH_MLIR_WIDTH(TENUIS_LIST_WIDTH)};
  if (code >= widths.size())
    refuse(code, " is not one of MLIR's position or coordinate types");
  return widths[code];
}

/// MLIR's loops read each level's coordinates as an array of its own, whatever the type says.
Encoding withSeparateCoordinates(Encoding encoding) {
  for (LevelType &type : encoding.levelTypes)
    type.soa = type.kind == LevelKind::Singleton;
  return encoding;
}

/// The buffers come without their sizes, which each level's positions give for the next.
Storage viewBuffers(const Encoding &encoding, ElementType type, const Shape &shape,
                    const void *const *buffers) {
  if (encoding.batchRank() > 0)
    refuse("MLIR's runtime ABI does not give the sizes of buffers under a batch level");
  StorageLayout layout(encoding);
  Shape levelShape = encoding.map.levelShape(shape);
  std::vector<Buffer> fields(layout.size());
  auto take = [&](unsigned index, int64_t size) -> const Buffer & {
    arrayOf(static_cast<const std::byte *>(buffers[index]), size, "buffer");
    return fields[index] = Buffer::view(layout.fields()[index].elementBytes(encoding, type),
                                        buffers[index], size);
  };
  int64_t nodes = 1;
  for (Level level : encoding.levels()) {
    const LevelType &levelType = encoding[level];
    if (levelType.isFull())
      nodes = multiplyCounts(nodes, levelShape[level]);
    else if (levelType.kind == LevelKind::Structured)
      nodes = multiplyCounts(nodes, levelType.n);
    else if (levelType.kind == LevelKind::Compressed)
      nodes = take(layout.positions(level), nodes + 1).indexAt(nodes);
    else if (levelType.kind == LevelKind::LooseCompressed)
      nodes = static_cast<int64_t>(
          largestIndex(take(layout.positions(level), multiplyCounts(nodes, 2))));
    if (levelType.hasCoordinates())
      take(layout.coordinates(level).field,
           multiplyCounts(nodes, layout.coordinates(level).stride));
  }
  take(layout.values(), nodes);
  Storage view(encoding, type, shape, std::move(fields));
  view.verify();
  return view;
}

/// Keeps every position as it is, gaps and order included, which `convert` would not.
Storage copyWithSeparateCoordinates(const Storage &source) {
  std::vector<Buffer> fields;
  for (Level level : source.encoding().levels()) {
    if (source.encoding()[level].hasPositions())
      fields.push_back(source.positions(level).copy());
    if (source.encoding()[level].hasCoordinates())
      fields.push_back(interleaveCoordinates(source, level, level + 1));
  }
  fields.push_back(source.values().copy());
  return {withSeparateCoordinates(source.encoding()), source.type(), source.shape(),
          std::move(fields)};
}

/// The two maps may differ: MLIR builds a tensor by its levels, and relabels it without a call.
void sortInPlace(Storage &tensor, const Encoding &sorted) {
  const Encoding &encoding = tensor.encoding();
  auto isList = [](const Encoding &format) {
    return format.levelRank() == 1 ? format.levelTypes[0].hasPositions()
                                   : format.cooStart() == Level(0);
  };
  if (!isList(encoding) || !isList(sorted) || encoding.levelRank() != sorted.levelRank())
    refuse("a ", encoding.str(), " tensor cannot be sorted in place into ", sorted.str());
  finishInsertions(tensor);
  tenuis_try_sort_in_place(&tensor);
  Encoding result = encoding;
  for (Level level : encoding.levels())
    result.levelTypes[level].ordered = sorted[level].ordered;
  std::vector<Buffer> fields;
  std::ranges::move(tensor.fields(), std::back_inserter(fields));
  tensor = Storage(std::move(result), tensor.type(), tensor.shape(), std::move(fields));
}

/// Null if the source is a reader that has reported its failure already.
Storage *create(Action action, const Encoding &encoding, ElementType type, const Shape &shape,
                void *source) {
  switch (action) {
  case Action::Empty:
    return new Storage(Storage::empty(withSeparateCoordinates(encoding), shape, Scalar(type)));
  case Action::FromReader: {
    const Storage *entries = static_cast<MlirReader *>(nonNull(source, "reader"))->entries.get();
    if (entries && (entries->shape() != shape || entries->type() != type))
      refuse("the file was opened for another shape or element type");
    return entries ? new Storage(convert(*entries, withSeparateCoordinates(encoding))) : nullptr;
  }
  case Action::FromBuffers:
    return new Storage(copyWithSeparateCoordinates(viewBuffers(
        encoding, type, shape, static_cast<const void *const *>(nonNull(source, "buffers")))));
  case Action::SortInPlace:
    sortInPlace(*static_cast<Storage *>(nonNull(source, "tensor")), encoding);
    return static_cast<Storage *>(source);
  }
  refuse(static_cast<uint32_t>(action), " is not a way to make a tensor");
}

} // namespace

extern "C" {

Storage *_mlir_ciface_newSparseTensor(const VectorMemref *dimensionSizes,
                                      const VectorMemref * /*levelSizes*/,
                                      const VectorMemref *levelTypes, const VectorMemref *toLevels,
                                      const VectorMemref * /*toDimensions*/, uint32_t positionType,
                                      uint32_t coordinateType, uint32_t valueType, Action action,
                                      void *source) {
  return guarded([&](Call &) {
    std::span sizes = dimensionSizes->elements();
    Shape shape(sizes.begin(), sizes.end());
    ElementType type = decodeMlirType(valueType);
    Encoding encoding{decodeMlirMap(shape.size(), *toLevels),
                      {},
                      decodeWidth(positionType),
                      decodeWidth(coordinateType)};
    for (uint64_t bits : levelTypes->elements<uint64_t>())
      encoding.levelTypes.push_back(LevelType::fromBits(bits));
    encoding.verify();
    Storage *made = guarded([&](Call &) { return create(action, encoding, type, shape, source); });
    if (made || action == Action::Empty)
      return made;
    if (action == Action::SortInPlace)
      return static_cast<Storage *>(source);
    return create(Action::Empty, encoding, type, shape, nullptr);
  });
}

void delSparseTensor(Storage *tensor) { tenuis_release(reinterpret_cast<tenuis_tensor *>(tensor)); }
}
