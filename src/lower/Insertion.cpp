#include "lower/Insertion.h"

#include "emit/LevelReader.h"
#include "emit/RuntimeCalls.h"
#include "format/Fail.h"

namespace tenuis {

using namespace mlir;

namespace {

constexpr int64_t defaultCapacity = 16;

bool isLoose(const Fields &fields, Level level) {
  return fields.encoding[level].kind == LevelKind::LooseCompressed;
}

Span childrenSoFar(Fields &fields, Level level, Val parent) {
  Value positions = fields.buffer(fields.layout.positions(level));
  Val slot = isLoose(fields, level) ? parent * 2 : parent;
  return {fields.b.loadIndex(positions, slot), fields.b.loadIndex(positions, slot + 1)};
}

/// Records that the nodes in `added`, the level's last, belong to `parent`.
void extendChildren(Fields &fields, Level level, Val parent, Span added) {
  Builder &b = fields.b;
  Value positions = fields.buffer(fields.layout.positions(level));
  requireWidth(b, added.end, fields.encoding.positionWidth, IndexKind::Position);
  if (!isLoose(fields, level))
    return b.storeIndex(added.end, positions, parent + 1);
  Span before = childrenSoFar(fields, level, parent);
  b.storeIndex(b.select(before.end > before.begin, before.begin, added.begin), positions,
               parent * 2);
  b.storeIndex(added.end, positions, parent * 2 + 1);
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
                isLoose(fields, next) ? count * 2 : count);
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
    if (type.kind == LevelKind::Singleton) {
      pushCoordinate(fields, level, coordinate);
      continue;
    }
    Val count = fields.nodeCount(level), isRepeat = b.boolean(false);
    if (!fields.encoding.hasNodePerEntry(level) && level != fields.encoding.lastLevel() &&
        fields.encoding[Level(level + 1)].kind != LevelKind::Singleton) {
      Span siblings = childrenSoFar(fields, level, position);
      Value stored = fields.buffer(fields.layout.coordinates(level).field);
      isRepeat = b.guarded(
          siblings.end > siblings.begin,
          [&] { return b.loadIndex(stored, count - 1).equals(coordinate); }, isRepeat);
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

/// A structured level lies under dense ones, and every block is there from the start, padded with
/// zeros at its lowest coordinates. So an entry takes a zero's slot, and moves to its place in
/// order.
void insertIntoBlock(Fields &fields, ArrayRef<Val> point, Value value) {
  Builder &b = fields.b;
  Level last = fields.encoding.lastLevel();
  const LevelType &type = fields.encoding[last];
  Value coordinates = fields.buffer(fields.layout.coordinates(last).field);
  Value values = fields.buffer(fields.layout.values());
  unsigned n = type.n;
  Val first = insertPath(fields, point.drop_back()) * n, end = first + n, coordinate = point.back();

  // Best is the slot with this coordinate, then the last that may be padding, then any zero.
  Variable slot(b, end), merit(b, b.index(0));
  b.forRange(first, end, [&](Val position) {
    Val held = b.loadIndex(coordinates, position);
    Val ifZero = b.select(held < n, b.index(2), b.index(1));
    Val own = b.select(held.equals(coordinate), b.index(3),
                       b.select(b.isNonzero(b.load(values, position)), b.index(0), ifZero));
    slot.set(b.select(own >= (*merit).max(1), position, *slot));
    merit.set((*merit).max(own));
  });
  b.ifThen((*slot).equals(end),
           [&] { callRuntime(b, "tenuis_try_full_block", {b.index(n), b.index(type.m)}); });

  auto shift = [&](int step, Val limit) {
    auto isOutOfOrder = [&] {
      Val neighbour = b.loadIndex(coordinates, *slot + step);
      return step > 0 ? neighbour < coordinate : neighbour > coordinate;
    };
    b.whileLoop([&] { return b.guarded(~(*slot).equals(limit), isOutOfOrder, b.boolean(false)); },
                [&] {
                  for (Value buffer : {coordinates, values})
                    b.store(b.load(buffer, *slot + step), buffer, *slot);
                  slot.set(*slot + step);
                });
  };
  shift(1, end - 1);
  shift(-1, first);
  b.storeIndex(coordinate, coordinates, *slot);
  b.store(value, values, *slot);
}

} // namespace

Value emptyTensor(Builder &b, RankedTensorType type, ValueRange shape, Val expected,
                  bool zeroSpare) {
  Encoding encoding = sparse::encodingOf(type).getFormat();
  if (sparse::encodingOf(type).isSlice())
    refuse("a slice views another tensor, so it cannot be allocated");
  if (!llvm::all_of(encoding.levelTypes, [](const LevelType &level) { return level.canAppend(); }))
    return createInRuntime(b, "tenuis_try_empty", type, shape, {});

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
    if (isSized) {
      bool hasPairs = isPositions && encoding[field.level].kind == LevelKind::LooseCompressed;
      capacity = used.back() = used.back() + parents * (hasPairs ? 2 : 1);
    }
    buffers.push_back(allocateBuffer(b, getElementTypeOrSelf(memory), capacity,
                                     isSized || isPositions || zeroSpare));
  }
  Fields fields(b, type, sizes, buffers);
  for (auto [field, size] : llvm::enumerate(used))
    fields.setUsed(field, size);
  return fields.tensor();
}

void insertEntry(Fields &fields, ArrayRef<Val> levelCoordinates, Value value) {
  if (fields.encoding[fields.encoding.lastLevel()].kind == LevelKind::Structured)
    return insertIntoBlock(fields, levelCoordinates, value);
  Val position = insertPath(fields, levelCoordinates);
  if (fields.encoding[fields.encoding.lastLevel()].isFull())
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
  Builder &b = fields.b;
  for (Level level : Level::range(1, fields.encoding.levelRank())) {
    // Every node of a sparse level has an entry below it, so only a dense parent can be empty.
    if (fields.encoding[level].kind != LevelKind::Compressed || fields.encoding.batchRank() > 0 ||
        fields.encoding[Level(level - 1)].hasCoordinates())
      continue;
    unsigned field = fields.layout.positions(level);
    Variable end(b, b.index(0));
    b.forRange(b.index(1), fields.used(field), [&](Val slot) {
      end.set((*end).max(b.loadIndex(fields.buffer(field), slot)));
      b.storeIndex(*end, fields.buffer(field), slot);
    });
  }
  zeroEmptyRanges(fields);
}

void zeroEmptyRanges(Fields &fields) {
  Builder &b = fields.b;
  for (Level level : fields.encoding.levels()) {
    if (!isLoose(fields, level) || fields.encoding.batchRank() > 0)
      continue;
    unsigned field = fields.layout.positions(level);
    b.forRange(b.index(0), fields.used(field) / 2, [&](Val parent) {
      b.ifThen(childrenSoFar(fields, level, parent).length().equals(0), [&] {
        for (Val slot : {parent * 2, parent * 2 + 1})
          b.storeIndex(b.index(0), fields.buffer(field), slot);
      });
    });
  }
}

} // namespace tenuis
