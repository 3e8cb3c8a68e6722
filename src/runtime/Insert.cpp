#include "runtime/Insert.h"

#include "format/Fail.h"
#include "runtime/Memory.h"

#include <algorithm>
#include <map>

namespace tenuis {

namespace {

class Inserter {
public:
  explicit Inserter(Storage &tensor)
      : tensor(tensor), encoding(tensor.encoding()), layout(tensor.layout()),
        values(tensor.fields().back()) {}

  void insert(std::span<const int64_t> point, const void *value) {
    unsigned firstNew = check(point, 1);
    const LevelType &last = encoding.levelTypes.back();
    if (last.kind == LevelKind::Structured) {
      insertInBlock(descend(point.first(point.size() - 1), firstNew), point.back(), value);
    } else {
      int64_t position = descend(point, firstNew);
      values.resize(std::max(values.size(), position + 1));
      std::memcpy(values.data(position), value, values.elementBytes());
    }
    tensor.lastInserted().assign(point.begin(), point.end());
  }

  void append(std::span<const int64_t> row, int64_t count) {
    Level last = encoding.lastLevel();
    int64_t parent = descend(row, check(row, count));
    extendChildren(last, parent, count);
    coordinatesOf(last).resize(values.size() + count);
    values.resize(values.size() + count);
    Shape &inserted = tensor.lastInserted();
    inserted.assign(row.begin(), row.end());
    inserted.push_back(coordinatesOf(last).indexAt(values.size() - 1));
  }

private:
  Buffer &coordinatesOf(Level level) { return tensor.fields()[layout.coordinates(level).field]; }
  int64_t nodeCount(Level level) {
    return coordinatesOf(level).size() / layout.coordinates(level).stride;
  }
  static void requireFits(int64_t number, unsigned width, const char *what) {
    if (width != 0 && width < 64 && number >> width)
      fail(Error::Kind::Overflow, what, " ", number, " does not fit a width of ", width, " bits");
  }

  /// The first level at which the coordinates need a node of their own.
  unsigned check(std::span<const int64_t> point, int64_t count) {
    if (encoding.batchRank() > 0)
      refuse("entries cannot be inserted one by one into a tensor with a batch level");
    for (Level level : Level::range(0, point.size())) {
      if (point[level] < 0 || point[level] >= tensor.levelShape()[level])
        refuse("coordinate ", point[level], " is out of range at level ", level, ", whose size is ",
               tensor.levelShape()[level]);
      if (encoding[level].hasCoordinates())
        requireFits(point[level], encoding.coordinateWidth, "coordinate");
    }
    for (Level level : encoding.levels())
      if (encoding[level].hasPositions())
        requireFits(nodeCount(level) + (level < point.size() ? 1 : count), encoding.positionWidth,
                    "position");

    const Shape &previous = tensor.lastInserted();
    if (previous.empty() && !encoding.isAllDense() && tensor.entryCount() > 0 &&
        encoding.levelTypes.back().kind != LevelKind::Structured)
      refuse("entries can be inserted only into a tensor that started empty");
    if (previous.empty() || encoding.isAllDense())
      return 0;
    Level differs(std::ranges::mismatch(point, previous).in1 - point.begin());
    auto isFree = [](const LevelType &type) { return !type.unique && !type.ordered; };
    bool isInOrder = differs < point.size()
                         ? point[differs] > previous[differs] || !encoding[differs].ordered
                         : point.size() < previous.size() || !encoding.levelTypes.back().unique;
    if (!isInOrder && std::ranges::none_of(encoding.levelTypes | std::views::take(differs), isFree))
      refuse("an insertion is out of order: level coordinates (", join(point, ", "),
             ") cannot follow (", join(previous, ", "), ")");
    auto nonunique = std::ranges::find(encoding.levelTypes, false, &LevelType::unique);
    return std::min<unsigned>({differs,
                               static_cast<unsigned>(nonunique - encoding.levelTypes.begin()),
                               encoding.cooStart().value_or(encoding.lastLevel())});
  }

  /// The position that the coordinates lead to, with new nodes from level `firstNew` on.
  int64_t descend(std::span<const int64_t> point, unsigned firstNew) {
    int64_t position = 0;
    for (Level level : Level::range(0, point.size())) {
      if (encoding[level].isFull()) {
        position = position * tensor.levelShape()[level] + point[level];
      } else if (level < firstNew) {
        position = nodeCount(level) - 1;
      } else {
        if (encoding[level].hasPositions())
          position = extendChildren(level, position, 1);
        Buffer &coordinates = coordinatesOf(level);
        coordinates.resize(coordinates.size() + 1);
        coordinates.setIndexAt(coordinates.size() - 1, point[level]);
        growBelow(level);
      }
    }
    return position;
  }

  /// Gives the parent the level's next `count` nodes, and returns the first of them.
  int64_t extendChildren(Level level, int64_t parent, int64_t count) {
    const Buffer &positions = tensor.positions(level);
    int64_t first = nodeCount(level);
    bool isLoose = encoding[level].kind == LevelKind::LooseCompressed;
    if (isLoose && positions.indexAt(2 * parent + 1) <= positions.indexAt(2 * parent))
      positions.setIndexAt(2 * parent, first);
    positions.setIndexAt((isLoose ? 2 * parent : parent) + 1, first + count);
    return first;
  }

  /// Gives a new node of `level` its share of the buffers below it.
  void growBelow(Level level) {
    if (level == encoding.lastLevel())
      return;
    int64_t count = 1;
    unsigned below = level + 1;
    for (; below < encoding.levelRank() && encoding[Level(below)].isFull(); ++below)
      count = multiplyCounts(count, tensor.levelShape()[below]);
    if (below == encoding.levelRank())
      return pad(count);
    Level next(below);
    const LevelType &type = encoding[next];
    if (type.hasPositions()) {
      Buffer &positions = tensor.fields()[layout.positions(next)];
      int64_t before = positions.size();
      positions.resize(before + (type.kind == LevelKind::LooseCompressed ? 2 * count : count));
      std::fill(positions.data(before), positions.data(positions.size()), std::byte{});
    } else if (type.kind == LevelKind::Structured) {
      pad(count * type.n);
      Buffer &coordinates = coordinatesOf(next);
      int64_t before = coordinates.size();
      coordinates.resize(values.size());
      for (int64_t position = before; position < values.size(); ++position)
        coordinates.setIndexAt(position, position % type.n);
    }
  }

  void pad(int64_t count) {
    int64_t before = values.size();
    values.resize(before + count);
    for (int64_t position = before; position < values.size(); ++position)
      std::memcpy(values.data(position), tensor.fill().data(), values.elementBytes());
  }

  /// A block is always full, so the new entry takes the place of one that holds the fill.
  void insertInBlock(int64_t block, int64_t coordinate, const void *value) {
    const Buffer &coordinates = coordinatesOf(encoding.lastLevel());
    const LevelType &type = encoding.levelTypes.back();
    std::map<int64_t, Scalar> entries{{coordinate, Scalar(tensor.type(), value)}};
    int64_t position = block * type.n;
    for (int64_t slot = position; slot < position + type.n; ++slot)
      if (Scalar stored(tensor.type(), values.data(slot)); stored != tensor.fill())
        entries.emplace(coordinates.indexAt(slot), stored);
    if (entries.size() > type.n)
      refuse("a block of a ", type.str(), " level cannot hold more than ", unsigned{type.n},
             " entries");
    for (int64_t unused = 0; entries.size() < type.n; ++unused)
      entries.emplace(unused, tensor.fill());
    for (const auto &[at, element] : entries) {
      coordinates.setIndexAt(position, at);
      std::memcpy(values.data(position++), element.data(), values.elementBytes());
    }
  }

  Storage &tensor;
  const Encoding &encoding;
  const StorageLayout &layout;
  Buffer &values;
};

} // namespace

void insertEntry(Storage &tensor, std::span<const int64_t> levelCoordinates, const void *value) {
  Inserter(tensor).insert(levelCoordinates, value);
}

void reserveRow(Storage &tensor, int64_t count) {
  // The last level's coordinates and the values are the last two fields.
  for (Buffer &buffer : tensor.fields().last(2))
    if (buffer.size() + count > buffer.capacity())
      buffer.reserve(std::max(buffer.size() + count, 2 * buffer.capacity()));
}

void appendRow(Storage &tensor, std::span<const int64_t> rowCoordinates, int64_t count) {
  if (count > 0)
    Inserter(tensor).append(rowCoordinates, count);
}

void finishInsertions(Storage &tensor) {
  const Encoding &encoding = tensor.encoding();
  for (Level level : Level::range(1, std::max(1U, encoding.levelRank()))) {
    // Every node of a sparse level has an entry below it, so only a dense parent can be empty.
    if (!encoding[level].hasPositions() || encoding[Level(level - 1)].hasCoordinates() ||
        tensor.lastInserted().empty())
      continue;
    const Buffer &positions = tensor.positions(level);
    withIndexType(positions.elementBytes(), [&]<typename Position>(Position end) {
      bool hasSpareSlot = encoding[level].kind == LevelKind::LooseCompressed;
      for (Position &position : positions.as<Position>().first(positions.size() - hasSpareSlot))
        position = end = std::max(end, position);
    });
  }
}

} // namespace tenuis
