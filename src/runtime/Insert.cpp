#include "runtime/Insert.h"

#include "runtime/Convert.h"
#include "runtime/levels/Kinds.h"

#include <algorithm>

namespace tenuis {

namespace {

class Inserter {
public:
  explicit Inserter(Storage &tensor)
      : tensor(tensor), encoding(tensor.encoding()), layout(tensor.layout()),
        values(tensor.fields().back()) {}

  void insert(std::span<const int64_t> point, const void *value) {
    unsigned firstNew = check(point, 1);
    if (!point.empty() && encoding.levelTypes.back().insertsInPlace()) {
      int64_t parent = descend(point.first(point.size() - 1), firstNew);
      ifKindOf(encoding.levelTypes.back(), [&](InsertsInPlace auto kind) {
        kind.insertInPlace(tensor, parent, point.back(), value);
      });
    } else {
      int64_t position = descend(point, firstNew);
      values.resize(std::max(values.size(), position + 1));
      std::memcpy(values.data(position), value, values.elementBytes());
    }
    tensor.lastInserted().assign(point.begin(), point.end());
  }

  /// `added` is sorted and not empty.
  void insertRow(std::span<const int64_t> row, const std::byte *workspace,
                 std::span<const int64_t> added) {
    Level last = encoding.lastLevel();
    auto count = std::ssize(added);
    if (auto repeat = std::ranges::adjacent_find(added); repeat != added.end())
      refuse("coordinate ", *repeat, " is added to the row twice");
    Shape point(row.begin(), row.end());
    point.push_back(added.front());
    checkCoordinate(last, added.back());
    unsigned firstNew = check(point, count);
    if (count > 1)
      requireRoomForSiblings(last);
    ifKindOf(encoding[last], [&](InsertsInPlace auto kind) {
      kind.requireRoom(tensor, find(row, firstNew), count);
    });

    size_t bytes = values.elementBytes();
    if (encoding[last].hasPositions() && !startsRunPerEntry(last)) {
      reserveRow(tensor, count);
      for (int64_t entry = 0; entry < count; ++entry) {
        coordinatesOf(last).setIndexAt(values.size() + entry, added[entry]);
        std::memcpy(values.data(values.size() + entry), workspace + added[entry] * bytes, bytes);
      }
      return append(row, count);
    }
    for (int64_t coordinate : added) {
      point.back() = coordinate;
      insert(point, workspace + coordinate * bytes);
    }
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

  /// The first level that gets a node for every entry, or else the level rank.
  [[nodiscard]] unsigned firstPerEntry() const {
    unsigned level = 0;
    while (level < encoding.levelRank() && !encoding.hasNodePerEntry(Level(level)))
      ++level;
    return level;
  }
  [[nodiscard]] bool startsRunPerEntry(Level level) const { return firstPerEntry() < level; }

  void checkCoordinate(Level level, int64_t coordinate) const {
    if (coordinate < 0 || coordinate >= tensor.levelShape()[level])
      refuse("coordinate ", coordinate, " is out of range at level ", level, ", whose size is ",
             tensor.levelShape()[level]);
    if (encoding[level].hasCoordinates())
      requireIndexFits(coordinate, encoding.coordinateBytes(), "coordinate");
  }

  void requireRoomForSiblings(Level level) const {
    if (encoding[level].isBranchless() && !startsRunPerEntry(level))
      refuse("singleton level ", level, " holds one entry for each coordinate above it");
  }

  void requireInsertable() {
    for (const LevelType &type : encoding.levelTypes)
      if (!type.canAppend() && !type.insertsInPlace())
        refuse("entries cannot be inserted one by one into a tensor with a ", type.str(), " level");
    auto isBorrowed = [](const Buffer &field) { return field.size() > 0 && !field.ownsMemory(); };
    if (encoding.isAllDense() ? !tensor.isCompact()
                              : std::ranges::any_of(tensor.fields(), isBorrowed))
      refuse("entries cannot be inserted into a view of another's buffers");
    for (Level level : encoding.levels())
      ifKindOf(encoding[level], [&](AppendsIfPacked auto kind) {
        if (!kind.isPacked(tensor.positions(level), nodeCount(level)))
          refuse("entries cannot be inserted, since level ", level,
                 " has gaps; convert the tensor first");
      });
  }

  /// The level coordinates that a run of insertions must follow; none for an empty tensor.
  [[nodiscard]] Shape lastStored() const {
    Shape point;
    if (encoding.isAllDense() || tensor.entryCount() == 0)
      return point;
    forEachEntry(tensor, [&](std::span<const int64_t> entry, const std::byte *) {
      point.assign(entry.begin(), entry.end());
    });
    Shape byLevel;
    for (Level level : Level::range(0, point.empty() ? 0 : encoding.levelRank()))
      byLevel.push_back(encoding.map.levelCoordinate(level, point[encoding.map[level].dimension]));
    // Padding is stored like any entry, and all of it may still be overwritten.
    for (Level level : Level::range(0, byLevel.size()) | std::views::reverse) {
      if (!encoding[level].isPadded())
        break;
      byLevel[level] = -1;
    }
    return byLevel;
  }

  /// Checks `count` entries of one row, from `point` on, which may lack its last coordinate.
  /// Returns the first level at which they need a node of their own.
  unsigned check(std::span<const int64_t> point, int64_t count) {
    const Shape *previous = &tensor.lastInserted();
    Shape stored;
    if (previous->empty()) {
      requireInsertable();
      previous = &(stored = lastStored());
    }
    for (Level level : Level::range(0, point.size()))
      checkCoordinate(level, point[level]);
    unsigned firstNew =
        previous->empty() || encoding.isAllDense() ? 0 : checkOrder(point, *previous);
    for (Level level : Level::range(firstNew, encoding.levelRank())) {
      bool hasNodePerEntry =
          level == encoding.lastLevel() ||
          (point.size() == encoding.levelRank() && startsRunPerEntry(Level(level + 1)));
      if (encoding[level].hasPositions())
        requireIndexFits(nodeCount(level) + (hasNodePerEntry ? count : 1), encoding.positionBytes(),
                         "position");
    }
    return firstNew;
  }

  [[nodiscard]] unsigned checkOrder(std::span<const int64_t> point, const Shape &previous) const {
    Level differs(std::ranges::mismatch(point, previous).in1 - point.begin());
    auto isFree = [](const LevelType &type) { return !type.unique && !type.ordered; };
    bool isInOrder = differs < point.size()
                         ? point[differs] > previous[differs] || !encoding[differs].ordered
                         : point.size() < previous.size() || !encoding.levelTypes.back().unique;
    if (!isInOrder && std::ranges::none_of(encoding.levelTypes | std::views::take(differs), isFree))
      refuse("an insertion is out of order: level coordinates (", join(point, ", "),
             ") cannot follow (", join(previous, ", "), ")");
    requireRoomForSiblings(std::min(differs, encoding.lastLevel()));

    return std::min<unsigned>(
        {differs, firstPerEntry(), encoding.cooStart().value_or(encoding.lastLevel())});
  }

  /// The position of a row, unless it has yet to be made.
  std::optional<int64_t> find(std::span<const int64_t> row, unsigned firstNew) {
    for (Level level : Level::range(firstNew, row.size()))
      if (!encoding[level].isFull())
        return std::nullopt;
    return descend(row, firstNew);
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
    int64_t first = nodeCount(level);
    ifKindOf(encoding[level], [&](AppendsByPositions auto kind) {
      kind.addChildren(tensor.positions(level), parent, first, first + count);
    });
    return first;
  }

  /// Gives a new node of `level` its share of the buffers below it.
  void growBelow(Level level) {
    if (level == encoding.lastLevel())
      return;
    int64_t count = 1;
    for (Level below(level + 1); below < encoding.levelRank() && count > 0;
         below = Level(below + 1))
      ifKindOf(encoding[below],
               [&](TakesInsertions auto kind) { count = kind.addParents(tensor, below, count); });
    if (count > 0)
      pad(count);
  }

  void pad(int64_t count) {
    int64_t before = values.size();
    values.resize(before + count);
    for (int64_t position = before; position < values.size(); ++position)
      std::memcpy(values.data(position), tensor.fill().data(), values.elementBytes());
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

void insertExpanded(Storage &tensor, std::span<const int64_t> rowCoordinates, void *workspace,
                    bool *filled, std::span<int64_t> added) {
  if (added.empty())
    return;
  std::ranges::sort(added);
  auto *elements = static_cast<std::byte *>(workspace);
  Inserter(tensor).insertRow(rowCoordinates, elements, added);
  size_t bytes = tensor.values().elementBytes();
  for (int64_t coordinate : added) {
    std::memset(elements + coordinate * bytes, 0, bytes);
    filled[coordinate] = false;
  }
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
  if (tensor.lastInserted().empty())
    return;
  tensor.lastInserted().clear();
  const Encoding &encoding = tensor.encoding();
  for (Level level : Level::range(1, std::max(1U, encoding.levelRank()))) {
    // Every node of a sparse level has an entry below it, so only a dense parent can be empty.
    if (encoding[Level(level - 1)].isFull())
      ifKindOf(encoding[level], [&](AppendsByPositions auto kind) {
        kind.finishInsertions(tensor.positions(level));
      });
  }
}

} // namespace tenuis
