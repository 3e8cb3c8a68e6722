#include "emit/LevelReader.h"

#include "dialect/SparseTensor.h"
#include "format/StorageLayout.h"

namespace tenuis {

using namespace mlir;

LevelReader::LevelReader(Builder &b, Value tensor)
    : b(b), encoding_(sparse::encodingOf(tensor.getType()).getFormat()) {
  StorageLayout layout(encoding_);
  Shape sizes = encoding_.map.levelShape(cast<RankedTensorType>(tensor.getType()).getShape());
  Value interleaved;
  for (Level level : encoding_.levels()) {
    LevelBuffers &buffers = levels_.emplace_back(LevelBuffers{encoding_[level]});
    buffers.size = sizes[level] == dynamicSize ? b(b.make<sparse::LvlOp>(tensor, int64_t{level}))
                                               : b.index(sizes[level]);
    if (encoding_[level].hasPositions())
      buffers.positions = b.make<sparse::PositionsOp>(tensor, level);
    if (!encoding_[level].hasCoordinates())
      continue;
    CoordinatePlace place = layout.coordinates(level);
    if (place.stride > 1 && !interleaved)
      interleaved = b.make<sparse::CoordinatesBufferOp>(tensor);
    buffers.coordinates =
        place.stride > 1 ? interleaved : Value(b.make<sparse::CoordinatesOp>(tensor, level));
    buffers.offset = place.offset;
    buffers.stride = place.stride;
  }
  values_ = b.make<sparse::ValuesOp>(tensor);
}

Span LevelReader::children(Level level, Span parent) const {
  return emitterOf(encoding_[level]).children(b, levels_[level], parent);
}

Val LevelReader::locate(Level level, Span parent, Val coordinate) const {
  return parent.begin * size(level) + coordinate;
}

Val LevelReader::coordinateAt(Level level, const Span &siblings, Val position) const {
  return emitterOf(encoding_[level]).coordinateAt(b, levels_[level], siblings, position);
}

Val LevelReader::lowerBound(Level level, Span span, Val coordinate) const {
  return b.partitionPoint(span.begin, span.end, [&](Val position) {
    return coordinateAt(level, span, position) < coordinate;
  });
}

Val LevelReader::runEnd(Level level, Span span, Val coordinate) const {
  Variable end(b, span.begin + 1);
  b.whileLoop(
      [&] {
        return b.guarded(
            *end < span.end, [&] { return coordinateAt(level, span, *end).equals(coordinate); },
            b.boolean(false));
      },
      [&] { end.set(*end + 1); });
  return *end;
}

Val LevelReader::coordinateAhead(Level level, Val position, int64_t distance) const {
  Val count = b.sizeOf(levels_[level].coordinates) / levels_[level].stride;
  return coordinateAt(level, {}, (position + distance).min(count - 1));
}

void LevelReader::prefetchRows(Val later, Val soon) const {
  Level columns(1);
  b.prefetch(levels_[columns].positions, later);
  Span row = children(columns, Span::at(soon));
  for (Value buffer : {levels_[columns].coordinates, values_})
    for (Val position : {row.begin, row.end})
      b.prefetch(buffer, position);
}

void LevelReader::prefetchStream(Val position, int64_t count) const {
  constexpr int64_t linesAhead = 48;
  Level last = encoding_.lastLevel();
  int64_t block = 1;
  for (; encoding_[last].isFull(); last = Level(last - 1))
    block *= encoding_.map[last].block;
  for (auto [buffer, width] : {std::pair(levels_[last].coordinates, int64_t{levels_[last].stride}),
                               std::pair(values_, block)}) {
    if (buffer != values_ && !encoding_[last].listsCoordinates())
      continue;
    int64_t perLine = elementsPerLine(buffer);
    for (int64_t element = 0; element < count * width; element += perLine)
      b.prefetch(buffer, position * width + (linesAhead * perLine + element));
  }
}

Val LevelReader::entriesBefore(Val coordinate) const {
  Level top(0);
  Val position = coordinate;
  if (encoding_[top].hasCoordinates()) {
    Span all = children(top, root());
    position = lowerBound(top, all, coordinate);
  }
  for (Level level : Level::range(1, encoding_.levelRank())) {
    // Ranges with gaps need not be in order, so they say nothing of what lies before.
    if (encoding_[level].mayHaveGaps() || encoding_[Level(level - 1)].mayHaveGaps())
      break;
    position = children(level, {position, position}).begin;
  }
  return position;
}

} // namespace tenuis
