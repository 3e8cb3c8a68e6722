// Checking buffers that come from outside against their encoding.

#include "runtime/LevelView.h"
#include "runtime/Sort.h"

#include <algorithm>
#include <atomic>

namespace tenuis {
namespace {

/// It never stops early, so that it runs in vectors.
template <typename Position>
bool areAscending(std::span<const Position> positions) {
  Position descents = 0;
  for (size_t at = 1; at < positions.size(); ++at)
    descents |= positions[at] < positions[at - 1];
  return descents == 0;
}

/// Whether each row's coordinates rise and are in range. They fall or repeat only where a row
/// starts, if that happens as often in all as it does at the starts.
template <typename Position, typename Coordinate>
bool areRowsInOrder(std::span<const Position> starts, const Coordinate *column, uint64_t size) {
  std::atomic<bool> isValid = areAscending(starts);
  if (!isValid)
    return false;
  Chunks(starts.back()).runInSteps([&](int64_t first, int64_t end) {
    if (!isValid)
      return;
    auto last = static_cast<Coordinate>(std::min<uint64_t>(size - 1, Coordinate(-1)));
    uint32_t falls = 0;
    bool isOutside = size == 0 || column[end - 1] > last;
    first = std::max<int64_t>(first, 1);
    for (int64_t node = first; node < end; ++node)
      falls += column[node] <= column[node - 1];
    auto start = std::ranges::lower_bound(starts, first, {}, [](int64_t at) { return at; });
    for (; static_cast<int64_t>(*start) < end; ++start) {
      falls -= start[0] != start[1] && column[*start] <= column[*start - 1];
      isOutside |= column[*start - 1] > last;
    }
    if (falls != 0 || isOutside)
      isValid = false;
  });
  return isValid;
}

/// Whether each node's tuple of coordinates is in range, and after its elder sibling's.
template <typename Position, typename Coordinate>
bool areSiblingsInOrder(std::span<const Position> positions,
                        std::span<const Coordinate *const> columns, const int64_t *sizes) {
  if (columns.size() == 1)
    return areRowsInOrder(positions, columns.front(), *sizes);
  if (!areAscending(positions))
    return false;
  std::atomic<bool> isValid = true;
  Chunks(positions.back()).run([&](int64_t, int64_t begin, int64_t end) {
    auto eldest = std::ranges::lower_bound(positions, begin, {}, [](int64_t at) { return at; });
    forEachStrip(begin, end, [&](int64_t first, int64_t count) {
      if (!isValid)
        return;
      uint8_t isAfter[stripLength] = {}, allAreAfter = 1;
      for (size_t level = columns.size(); level-- > 0;) {
        const Coordinate *column = columns[level] + first;
        Coordinate largest = *column;
        for (int64_t node = first == 0; node < count; ++node) {
          largest = std::max(largest, column[node]);
          isAfter[node] = (column[node] > column[node - 1]) |
                          ((column[node] == column[node - 1]) & isAfter[node]);
        }
        allAreAfter &= largest < static_cast<uint64_t>(sizes[level]);
      }
      for (; static_cast<int64_t>(*eldest) < first + count; ++eldest)
        isAfter[*eldest - first] = 1;
      for (int64_t node = 0; node < count; ++node)
        allAreAfter &= isAfter[node];
      if (!allAreAfter)
        isValid = false;
    });
  });
  return isValid;
}

/// Checks one batch: first every buffer's size, so that the walk that follows stays inside them.
class Verifier {
public:
  Verifier(const Storage &tensor, std::string_view name, int64_t batch)
      : tensor_(tensor), encoding_(tensor.encoding()), check_{encoding_, name, batch},
        levels_(viewLevels(tensor, batch)), nodes_(levels_.size()) {}

  void run() {
    Shape factors;
    for (const LevelView &view : std::span(levels_).subspan(encoding_.batchRank())) {
      if (view.type.isFull())
        factors.push_back(view.size);
      ifKindOf(view.type, [&](SparseKind auto kind) {
        nodes_[view.level] = kind.checkSizes(view, elementCount(factors), check_);
        factors = {nodes_[view.level]};
        sparseEnd_ = view.level + 1;
      });
    }
    check_.requireSize(tensor_.batchShare(tensor_.values(), check_.batch), elementCount(factors),
                       "values");
    if (!isPlainlyValid() && !isListInRange() && !areRowsInRange())
      checkChildren(Level(encoding_.batchRank()), 0);
  }

private:
  /// The usual formats pass at the speed of memory. The walk takes the rest, and names any fault.
  [[nodiscard]] bool isPlainlyValid() const {
    bool isValid = encoding_.isCanonical() && encoding_.batchRank() == 0;
    for (unsigned top = 0; isValid && top < sparseEnd_; ++top) {
      const LevelType &type = encoding_.levelTypes[top];
      if (type.isFull() || type.isBranchless())
        continue;
      bool sharesNodes = encoding_.sharesNodesWithNext(Level(top));
      if (!type.hasCumulativePositions() || !encoding_.hasCoordinateArray(Level(top)) ||
          type.unique == sharesNodes)
        return false;
      withIndexType(encoding_.coordinateBytes(), [&]<typename Coordinate>(Coordinate) {
        std::vector<const Coordinate *> columns;
        for (unsigned level = top; level < (sharesNodes ? sparseEnd_ : top + 1); ++level)
          columns.push_back(levels_[level].coordinates.template as<Coordinate>().data());
        withIndexType(encoding_.positionBytes(), [&]<typename Position>(Position) {
          isValid = areSiblingsInOrder<Position, Coordinate>(
              levels_[top].positions.template as<const Position>(), columns,
              &tensor_.levelShape()[top]);
        });
      });
    }
    return isValid;
  }

  /// A plain list of entries promises nothing else.
  [[nodiscard]] bool isListInRange() const {
    return encoding_.levelTypes == Encoding::entryList(encoding_.levelRank()).levelTypes &&
           std::ranges::all_of(levels_, [](const LevelView &view) {
             return areBelow(view.coordinates, view.size);
           });
  }

  /// Nor do rows that are neither sorted nor free of duplicates.
  [[nodiscard]] bool areRowsInRange() const {
    const LevelView &row = levels_.back();
    return encoding_.hasRowStarts() && encoding_.batchRank() == 0 && !row.type.ordered &&
           !row.type.unique && areBelow(row.coordinates, row.size) &&
           withIndexType(encoding_.positionBytes(), [&]<typename Position>(Position) {
             return areAscending(row.positions.as<const Position>());
           });
  }

  [[nodiscard]] uint64_t coordinate(unsigned level, int64_t node) const {
    return levels_[level].listedCoordinate(node);
  }

  void checkChildren(Level level, int64_t parent) const {
    if (level >= sparseEnd_)
      return;
    stopIfInterrupted();
    const LevelType &type = encoding_[level];
    int64_t first = levels_[level].firstChild(parent), end = levels_[level].endOfChildren(parent);
    if (type.hasPositions() && (first < 0 || first > end || end > nodes_[level])) {
      int64_t slot = parent * type.positionsPerParent();
      check_.reject("positions ", slot, " and ", slot + 1, " at level ", level, " are ", first,
                    " and ", end, ", which is not a range within its ", nodes_[level],
                    " coordinates");
    }
    // Branchless levels are checked along with the one above, as one tuple of coordinates a node.
    unsigned below = level + 1;
    while (below < sparseEnd_ && encoding_.levelTypes[below].isBranchless())
      ++below;
    if (type.listsCoordinates())
      checkSiblings(level, below, first, end);
    for (int64_t node = first; node < end && below < sparseEnd_; ++node)
      checkChildren(Level(below), node);
  }

  void checkSiblings(unsigned top, unsigned below, int64_t first, int64_t end) const {
    const std::vector<LevelType> &types = encoding_.levelTypes;
    for (unsigned level = top; level < below; ++level) {
      auto size = static_cast<uint64_t>(tensor_.levelShape()[level]);
      for (int64_t node = first; node < end; ++node)
        if (coordinate(level, node) >= size)
          check_.reject("coordinate ", coordinate(level, node), " at position ", node, " of level ",
                        level, " is out of range for its size ", size);
    }
    unsigned orderedEnd = top;
    while (orderedEnd < below && types[orderedEnd].ordered)
      ++orderedEnd;
    unsigned uniqueEnd = types[top].unique ? top + 1 : types[below - 1].unique ? below : top;
    for (int64_t node = first + 1; node < end && orderedEnd > top; ++node) {
      unsigned level = top;
      while (level < below && coordinate(level, node - 1) == coordinate(level, node))
        ++level;
      if (level < orderedEnd && coordinate(level, node - 1) > coordinate(level, node))
        check_.reject("level ", level, " is not sorted: coordinate ", coordinate(level, node),
                      " at position ", node, " follows ", coordinate(level, node - 1));
      if (uniqueEnd > top && level >= uniqueEnd)
        rejectRepeat(uniqueEnd - 1, coordinate(uniqueEnd - 1, node));
    }
    if (uniqueEnd > orderedEnd && end - first > 1)
      checkUniqueBySorting(top, uniqueEnd, first, end - first);
  }

  void checkUniqueBySorting(unsigned top, unsigned below, int64_t first, int64_t count) const {
    std::vector<Buffer> keys;
    for (unsigned level = top; level < below; ++level) {
      keys.emplace_back(encoding_.coordinateBytes(), count);
      for (int64_t node = 0; node < count; ++node)
        storeIndex(keys.back(), node, coordinate(level, first + node));
    }
    sortColumns(keys, keys.size());
    for (int64_t node = 1; node < count; ++node)
      if (std::ranges::all_of(keys, [&](const Buffer &key) {
            return loadIndex(key, node - 1) == loadIndex(key, node);
          }))
        rejectRepeat(below - 1, loadIndex(keys.back(), node));
  }

  [[noreturn]] void rejectRepeat(unsigned level, uint64_t repeated) const {
    check_.reject("level ", level, " is unique, but holds coordinate ", repeated,
                  " twice in one place");
  }

  const Storage &tensor_;
  const Encoding &encoding_;
  FieldCheck check_;
  std::vector<LevelView> levels_;
  Shape nodes_;
  /// The levels from here on are all dense.
  unsigned sparseEnd_ = 0;
};

/// A view with a negative stride reaches before its buffer, whose size then says nothing.
void verifyExtent(const Storage &dense) {
  if (dense.entryCount() == 0 ||
      std::ranges::any_of(dense.strides(), [](int64_t stride) { return stride < 0; }))
    return;
  int64_t room = dense.values().size() - 1;
  for (unsigned dimension = 0; dimension < dense.rank() && room >= 0; ++dimension)
    room -= multiplyCounts(dense.shape()[dimension] - 1, dense.strides()[dimension]);
  if (room < 0)
    refuse("invalid dense tensor: ", dense.values().size(), " values are too few for shape (",
           join(dense.shape(), ", "), ") with strides (", join(dense.strides(), ", "), ")");
}

} // namespace

void Storage::verify(std::string_view name) const {
  encoding_.verify();
  int64_t batches = isDense_ ? 1 : batchCount();
  for (unsigned index = 0; index < layout_.size(); ++index) {
    size_t bytes = layout_.fields()[index].elementBytes(encoding_, type());
    const Buffer &field = fields_[index];
    if (field.elementBytes() != bytes)
      refuse("invalid ", encoding_.str(), " tensor: buffer ", index, " has elements of ",
             field.elementBytes(), " bytes, not ", bytes);
    if (batches ? field.size() % batches : field.size())
      refuse("invalid ", encoding_.str(), " tensor: the ", field.size(), " elements of buffer ",
             index, " do not split evenly among ", batches, " batches");
  }
  if (isDense_)
    return verifyExtent(*this);
  for (int64_t batch = 0; batch < batches; ++batch)
    Verifier(*this, name, batch).run();
}

} // namespace tenuis
