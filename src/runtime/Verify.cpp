// Checking buffers that come from outside against their encoding.

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Memory.h"
#include "runtime/Sort.h"
#include "runtime/Storage.h"

#include <algorithm>
#include <atomic>

namespace tenuis {
namespace {

/// Whether each node's tuple of coordinates is in range, and after its elder sibling's.
template <typename Position, typename Coordinate>
bool areSiblingsInOrder(std::span<const Position> positions,
                        std::span<const Coordinate *const> columns, const int64_t *sizes) {
  if (!std::ranges::is_sorted(positions))
    return false;
  std::atomic<bool> isValid = true;
  Chunks(positions.back()).run([&](int64_t, int64_t begin, int64_t end) {
    auto eldest = std::ranges::lower_bound(positions, begin, {}, [](int64_t at) { return at; });
    forEachStrip(begin, end, [&](int64_t first, int64_t count) {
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
      : tensor_(tensor), encoding_(tensor.encoding()), name_(name), batch_(batch),
        levels_(encoding_.levelRank()) {}

  void run() {
    Shape factors;
    for (Level level : Level::range(encoding_.batchRank(), encoding_.levelRank())) {
      if (encoding_[level].isFull()) {
        factors.push_back(tensor_.levelShape()[level]);
        continue;
      }
      factors = {checkSizes(level, elementCount(factors))};
      sparseEnd_ = level + 1;
    }
    requireSize(tensor_.batchShare(tensor_.values(), batch_), elementCount(factors), "values");
    if (!isPlainlyValid())
      checkChildren(Level(encoding_.batchRank()), 0);
  }

private:
  struct LevelFields {
    Buffer positions, coordinates;
    CoordinatePlace place;
    int64_t nodes;
  };

  template <typename... Parts>
  [[noreturn]] void reject(const Parts &...cause) const {
    refuse("invalid ", name_.empty() ? encoding_.str() : name_, " tensor: ", cause...,
           encoding_.batchRank() ? concat(" (in batch ", batch_, ")") : "");
  }

  /// A batch need not use all of its share.
  void requireSize(const Buffer &field, int64_t size, std::string_view what) const {
    if (field.size() < size || (field.size() > size && encoding_.batchRank() == 0))
      reject("expected ", size, " ", what, ", but there are ", field.size());
  }

  /// Returns the number of the level's nodes.
  int64_t checkSizes(Level level, int64_t parents) {
    const LevelType &type = encoding_[level];
    auto &[positions, coordinates, place, nodes] = levels_[level];
    place = tensor_.layout().coordinates(level);
    coordinates = tensor_.batchShare(tensor_.coordinates(level), batch_);
    if (type.hasPositions()) {
      bool isLoose = type.kind == LevelKind::LooseCompressed;
      positions = tensor_.batchShare(tensor_.positions(level), batch_);
      int64_t bounds = std::min(multiplyCounts(parents, isLoose ? 2 : 1), INT64_MAX - 1);
      // Nothing reads a loose level's trailing slot, so it may be missing.
      if (!isLoose || positions.size() != bounds)
        requireSize(positions, bounds + 1, concat("positions at level ", level));
      if (!isLoose && positions.indexAt(0) != 0)
        reject("the positions at level ", level, " start at ", positions.indexAt(0), ", not 0");
      nodes = isLoose ? coordinates.size() / place.stride : positions.indexAt(parents);
      if (nodes < 0 || nodes > coordinates.size())
        reject("the positions at level ", level, " end at ", nodes, ", but there are ",
               coordinates.size() / place.stride, " coordinates");
    } else {
      nodes = multiplyCounts(parents, type.kind == LevelKind::Structured ? type.n : 1);
    }
    requireSize(coordinates, multiplyCounts(nodes, place.stride),
                concat("coordinates at level ", level));
    return nodes;
  }

  /// The usual formats pass at the speed of memory. The walk takes the rest, and names any fault.
  [[nodiscard]] bool isPlainlyValid() const {
    bool isValid = encoding_.isCanonical() && encoding_.batchRank() == 0;
    for (unsigned top = 0; isValid && top < sparseEnd_; ++top) {
      const LevelType &type = encoding_.levelTypes[top];
      if (type.isFull() || type.kind == LevelKind::Singleton)
        continue;
      bool isAboveSingleton =
          top + 1 < sparseEnd_ && encoding_.levelTypes[top + 1].kind == LevelKind::Singleton;
      if (type.kind != LevelKind::Compressed || levels_[top].place.stride != 1 ||
          type.unique == isAboveSingleton)
        return false;
      withIndexType(encoding_.coordinateBytes(), [&]<typename Coordinate>(Coordinate) {
        std::vector<const Coordinate *> columns;
        for (unsigned level = top; level < (isAboveSingleton ? sparseEnd_ : top + 1); ++level)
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

  [[nodiscard]] uint64_t coordinate(unsigned level, int64_t node) const {
    const LevelFields &fields = levels_[level];
    return loadIndex(fields.coordinates, node * fields.place.stride + fields.place.offset);
  }

  void checkChildren(Level level, int64_t parent) const {
    if (level >= sparseEnd_)
      return;
    stopIfInterrupted();
    const LevelType &type = encoding_[level];
    int64_t fanOut = type.isFull() ? tensor_.levelShape()[level] : type.n;
    int64_t first = parent * fanOut, end = first + fanOut;
    if (type.hasPositions()) {
      int64_t slot = type.kind == LevelKind::LooseCompressed ? 2 * parent : parent;
      first = loadIndex(levels_[level].positions, slot);
      end = loadIndex(levels_[level].positions, slot + 1);
      if (first < 0 || first > end || end > levels_[level].nodes)
        reject("positions ", slot, " and ", slot + 1, " at level ", level, " are ", first, " and ",
               end, ", which is not a range within its ", levels_[level].nodes, " coordinates");
    }
    // Singletons are checked along with the level above them, as one tuple of coordinates a node.
    unsigned below = level + 1;
    while (below < sparseEnd_ && encoding_.levelTypes[below].kind == LevelKind::Singleton)
      ++below;
    if (type.hasCoordinates())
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
          reject("coordinate ", coordinate(level, node), " at position ", node, " of level ", level,
                 " is out of range for its size ", size);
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
        reject("level ", level, " is not sorted: coordinate ", coordinate(level, node),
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
    reject("level ", level, " is unique, but holds coordinate ", repeated, " twice in one place");
  }

  const Storage &tensor_;
  const Encoding &encoding_;
  std::string_view name_;
  int64_t batch_;
  std::vector<LevelFields> levels_;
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
    FieldKind kind = layout_.fields()[index].kind;
    size_t bytes = kind == FieldKind::Values      ? byteSize(type())
                   : kind == FieldKind::Positions ? encoding_.positionBytes()
                                                  : encoding_.coordinateBytes();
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
