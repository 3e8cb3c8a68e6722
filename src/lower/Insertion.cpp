#include "lower/Insertion.h"

#include "emit/RuntimeCalls.h"
#include "format/Fail.h"

namespace tenuis {

using namespace mlir;

namespace {

constexpr int64_t defaultCapacity = 16;

/// Records that the nodes in `added`, the level's last, belong to `parent`.
void extendChildren(Fields &fields, Level level, Val parent, Span added) {
  requireWidth(fields.b, added.end, fields.encoding.positionWidth, IndexKind::Position);
  emitterOf(fields.encoding[level])
      .positions()
      ->addChildren(fields.b, fields.buffer(fields.layout.positions(level)), parent, added);
}

void pushCoordinate(Fields &fields, Level level, Val coordinate) {
  unsigned width = fields.encoding.coordinateWidth;
  std::optional<int64_t> size = fields.levelSize(level).constant();
  if (!size || (width < 63 && *size > int64_t{1} << width))
    requireWidth(fields.b, coordinate, width, IndexKind::Coordinate);
  fields.push(fields.layout.coordinates(level).field, coordinate);
}

/// Gives a new node of `level` its share of the buffers below it.
void growBelow(Fields &fields, Level level) {
  Builder &b = fields.b;
  if (level == fields.encoding.lastLevel())
    return;
  auto [count, next] = fields.denseRun(Level(level + 1));
  if (next == fields.encoding.levelRank())
    fields.push(fields.layout.values(), b.zero(fields.type.getElementType()), count);
  else if (fields.encoding[next].hasPositions())
    fields.push(fields.layout.positions(next), b.index(0),
                count * fields.encoding[next].positionsPerParent());
}

/// The position that the coordinates lead to, after adding the nodes that are not there yet.
Val insertPath(Fields &fields, ArrayRef<Val> coordinates) {
  Builder &b = fields.b;
  Val position = b.index(0);
  for (auto [number, coordinate] : llvm::enumerate(coordinates)) {
    Level level(number);
    const LevelType &type = fields.encoding[level];
    if (!type.canAppend())
      refuse("entries cannot be inserted one by one into a ", type.str(),
             " level; build the tensor in another format and convert it");
    if (type.isFull()) {
      position = position * fields.levelSize(level) + coordinate;
      continue;
    }
    if (type.isBranchless()) {
      pushCoordinate(fields, level, coordinate);
      continue;
    }
    Val count = fields.nodeCount(level), isRepeat = b.boolean(false);
    if (!fields.encoding.hasNodePerEntry(level) && level != fields.encoding.lastLevel() &&
        !fields.encoding.sharesNodesWithNext(level)) {
      LevelBuffers buffers = fields.buffersOf(level);
      Span siblings = emitterOf(type).children(b, buffers, Span::at(position));
      isRepeat = b.guarded(
          siblings.end > siblings.begin,
          [&] {
            return emitterOf(type).coordinateAt(b, buffers, siblings, count - 1).equals(coordinate);
          },
          isRepeat);
    }
    b.ifThen(~isRepeat, [&] {
      extendChildren(fields, level, position, Span::at(count));
      pushCoordinate(fields, level, coordinate);
      growBelow(fields, level);
    });
    position = b.select(isRepeat, count - 1, count);
  }
  return position;
}

void finishPositions(Fields &fields, Level level) {
  const PositionEmitter *emitter = emitterOf(fields.encoding[level]).positions();
  if (!emitter || fields.encoding.batchRank() > 0)
    return;
  unsigned field = fields.layout.positions(level);
  emitter->finish(fields.b, fields.buffer(field), fields.used(field));
}

} // namespace

Value emptyTensor(Builder &b, RankedTensorType type, ValueRange shape, Val expected,
                  bool zeroSpare) {
  Encoding encoding = sparse::encodingOf(type).getFormat();
  if (sparse::encodingOf(type).isSlice())
    refuse("a slice views another tensor, so it cannot be allocated");
  if (!llvm::all_of(encoding.levelTypes, [](const LevelType &level) { return level.canAppend(); }))
    return createInRuntime(b, RUNTIME(tenuis_try_empty), type, shape);

  SmallVector<Val> sizes = levelSizesOf(b, encoding.map, shape);
  Val parents = b.index(1);
  unsigned firstSparse = 0;
  for (; firstSparse < encoding.levelRank() && encoding[Level(firstSparse)].isFull(); ++firstSparse)
    parents = checkedProduct(b, parents, sizes[firstSparse]);

  StorageLayout layout(encoding);
  SmallVector<Value> buffers;
  SmallVector<Val> used;
  for (auto [field, memory] : llvm::zip(layout.fields(), storageTypes(type))) {
    bool isPositions = field.kind == FieldKind::Positions;
    bool isPerEntry =
        !isPositions && field.level >= encoding.cooStart().value_or(encoding.lastLevel());
    Val capacity = expected && isPerEntry ? expected * field.interleaved : b.index(defaultCapacity);
    used.push_back(b.index(isPositions ? 1 : 0));
    bool isSized = field.level == firstSparse && field.kind != FieldKind::Coordinates;
    if (isSized)
      capacity = used.back() =
          used.back() + parents * (isPositions ? encoding[field.level].positionsPerParent() : 1);
    buffers.push_back(allocateBuffer(b, getElementTypeOrSelf(memory), capacity,
                                     isSized || isPositions || zeroSpare));
  }
  Fields fields(b, type, sizes, buffers);
  for (auto [field, size] : llvm::enumerate(used))
    fields.setUsed(field, size);
  return fields.tensor();
}

void insertEntry(Fields &fields, ArrayRef<Val> levelCoordinates, Value value) {
  Level last = fields.encoding.lastLevel();
  if (const InPlaceEmitter *inPlace = emitterOf(fields.encoding[last]).inPlace()) {
    Val parent = insertPath(fields, levelCoordinates.drop_back());
    return inPlace->insert(fields.b, fields.buffersOf(last), fields.buffer(fields.layout.values()),
                           parent, levelCoordinates.back(), value);
  }
  Val position = insertPath(fields, levelCoordinates);
  if (fields.encoding[last].isFull())
    fields.b.store(value, fields.buffer(fields.layout.values()), position);
  else
    fields.push(fields.layout.values(), value);
}

void reserveRow(Fields &fields, Val count) {
  Level last = fields.encoding.lastLevel();
  Val needed = fields.nodeCount(last) + count;
  for (unsigned field : {fields.layout.coordinates(last).field, fields.layout.values()})
    fields.setBuffer(field, withCapacity(fields.b, fields.buffer(field), needed));
}

void appendRow(Fields &fields, ArrayRef<Val> rowCoordinates, Val count) {
  Level last = fields.encoding.lastLevel();
  // An empty row must add no node above it, but under dense levels alone it adds none anyway.
  bool addsNodes = llvm::any_of(ArrayRef(fields.encoding.levelTypes).drop_back(),
                                [](const LevelType &level) { return !level.isFull(); });
  fields.b.ifThen(addsNodes ? count > 0 : fields.b.boolean(true), [&] {
    Val parent = insertPath(fields, rowCoordinates), begin = fields.nodeCount(last);
    extendChildren(fields, last, parent, {begin, begin + count});
    for (unsigned field : {fields.layout.coordinates(last).field, fields.layout.values()})
      fields.setUsed(field, begin + count);
  });
}

void finishInsertions(Fields &fields) {
  // Every node of a sparse level has an entry below it, so only a dense parent can be empty.
  for (Level level : Level::range(1, fields.encoding.levelRank()))
    if (fields.encoding[Level(level - 1)].isFull() && !fields.encoding[level].mayHaveGaps())
      finishPositions(fields, level);
  zeroEmptyRanges(fields);
}

void zeroEmptyRanges(Fields &fields) {
  for (Level level : fields.encoding.levels())
    if (fields.encoding[level].mayHaveGaps())
      finishPositions(fields, level);
}

} // namespace tenuis
