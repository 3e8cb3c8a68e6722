// Reading the entries out of a tensor of any format.

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Convert.h"
#include "runtime/Entries.h"
#include "runtime/LevelView.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tenuis {
namespace {

using Visit = std::function<void(std::span<const int64_t>, const std::byte *)>;

class Walk {
public:
  Walk(const Storage &tensor, const Visit &visit)
      : tensor_(tensor), visit_(visit), byLevel_(tensor.encoding().levelRank()),
        byDimension_(tensor.rank()) {}

  void run() {
    unsigned batchRank = tensor_.isDense() ? 0 : tensor_.encoding().batchRank();
    for (int64_t batch = 0, count = batchRank ? tensor_.batchCount() : 1; batch < count; ++batch) {
      int64_t rest = batch;
      for (unsigned level = batchRank; level-- > 0; rest /= tensor_.levelShape()[level])
        byLevel_[level] = rest % tensor_.levelShape()[level];
      levels_ = viewLevels(tensor_, batch);
      values_ = batchRank ? tensor_.batchShare(tensor_.values(), batch) : tensor_.values().share();
      descend(batchRank, 0);
    }
  }

private:
  void descend(unsigned level, int64_t parent) {
    if (level == levels_.size())
      return visitLeaf(parent);
    const LevelView &view = levels_[level];
    for (int64_t node = view.firstChild(parent), end = view.endOfChildren(parent); node < end;
         ++node) {
      stopIfInterrupted();
      byLevel_[level] = view.coordinate(parent, node);
      descend(level + 1, node);
    }
  }

  void visitLeaf(int64_t position) {
    const DimLevelMap &map = tensor_.encoding().map;
    for (Dimension dimension : map.dimensions())
      byDimension_[dimension] = map.dimensionCoordinate(dimension, byLevel_);
    if (tensor_.isDense())
      position = std::inner_product(byDimension_.begin(), byDimension_.end(),
                                    tensor_.strides().begin(), int64_t{0});
    visit_(byDimension_, values_.data(position));
  }

  const Storage &tensor_;
  const Visit &visit_;
  Shape byLevel_, byDimension_;
  std::vector<LevelView> levels_;
  Buffer values_;
};

constexpr int64_t anyCoordinate = -1;

/// Follows the nodes below `parent` that have the wanted coordinates down to their values.
void descendTo(std::span<const LevelView> levels, std::span<int64_t> wanted, int64_t parent,
               const std::function<void(int64_t)> &visit) {
  if (levels.empty())
    return visit(parent);
  const LevelView &view = levels.front();
  auto descend = [&](int64_t node) {
    descendTo(levels.subspan(1), wanted.subspan(1), node, visit);
  };
  auto nodes = std::views::iota(view.firstChild(parent), view.endOfChildren(parent));
  auto coordinateOf = [&](int64_t node) { return view.coordinate(parent, node); };
  if (wanted.front() == anyCoordinate) {
    for (int64_t node : nodes) {
      stopIfInterrupted();
      wanted.front() = coordinateOf(node);
      descend(node);
    }
    wanted.front() = anyCoordinate;
  } else if (view.type.isFull()) {
    descend(nodes.front() + wanted.front());
  } else if (view.type.ordered && view.type.hasPositions()) {
    std::ranges::for_each(std::ranges::equal_range(nodes, wanted.front(), {}, coordinateOf),
                          descend);
  } else {
    for (int64_t node : nodes)
      if (coordinateOf(node) == wanted.front())
        descend(node);
  }
}

/// `locateEntries` for a matrix with sorted rows, by a bisection that has no branch.
template <typename Coordinate>
void locateInRows(const LevelView &level, std::span<const int64_t> rows, const int64_t *columns,
                  int64_t *places) {
  const Coordinate *stored = level.coordinates.as<Coordinate>().data();
  for (size_t point = 0; point < rows.size(); ++point) {
    auto place = static_cast<int64_t>(loadIndex(level.positions, rows[point]));
    auto count = static_cast<int64_t>(loadIndex(level.positions, rows[point] + 1)) - place;
    auto wanted = static_cast<uint64_t>(columns[point]);
    for (; count > 1; count -= count / 2)
      place += stored[place + count / 2] <= wanted ? count / 2 : 0;
    places[point] = count == 1 && stored[place] == wanted ? place : -1;
  }
}

/// For formats whose buffers may have gaps between the entries.
Entries listByWalking(const Storage &tensor) {
  Entries entries = Entries::none(tensor.type(), tensor.shape());
  forEachEntry(tensor, [&](std::span<const int64_t> point, const std::byte *value) {
    entries.add(point, value);
  });
  return entries;
}

int64_t firstDescendant(std::span<const LevelView> below, int64_t node) {
  for (const LevelView &view : below)
    node = view.firstChild(node);
  return node;
}

/// The coordinate at one level of each entry: a node's is repeated for all the entries below it.
Buffer levelColumn(std::span<const LevelView> levels, unsigned level, int64_t count) {
  const LevelView &view = levels[level];
  std::span below = levels.subspan(level + 1);
  if (view.type.listsCoordinates() && view.place.stride == 1 &&
      (below.empty() || below.front().type.isBranchless()))
    return slice(view.coordinates, 0, count);
  Buffer column(indexBytesFor(view.size), count);
  int64_t nodes = firstDescendant(levels.first(level + 1), 1);
  auto parents = std::views::iota(int64_t{0}, firstDescendant(levels.first(level), 1));
  // Where only full levels lie below, every node has as many entries.
  bool isRegular =
      std::ranges::all_of(below, [](const LevelView &own) { return own.type.isFull(); });
  int64_t each = isRegular ? firstDescendant(below, 1) : 0;
  Chunks(nodes, count).runInSteps([&](int64_t first, int64_t end) {
    auto repeat = [&]<typename Index>(auto kind, Index *coordinates) {
      int64_t parent = *std::ranges::partition_point(
          parents, [&](int64_t own) { return view.endOfChildren(own) <= first; });
      for (int64_t node = first, entry = firstDescendant(below, first); node < end; ++parent) {
        stopIfInterrupted();
        for (int64_t last = std::min(end, kind.endOfChildren(view, parent)); node < last; ++node) {
          int64_t next = isRegular ? entry + each : firstDescendant(below, node + 1);
          std::fill(coordinates + entry, coordinates + next, view.coordinate(kind, parent, node));
          entry = next;
        }
      }
    };
    withKindOf(view.type, [&](auto kind) {
      column.elementBytes() == 4 ? repeat(kind, column.as<uint32_t>().data())
                                 : repeat(kind, column.as<uint64_t>().data());
    });
  });
  return column;
}

Buffer joinBlocks(const Buffer &blocks, const Buffer &offsets, int64_t block, int64_t size) {
  Buffer column(indexBytesFor(size), blocks.size());
  Chunks(column.size()).runInSteps([&](int64_t first, int64_t end) {
    forEachStrip(first, end, [&](int64_t at, int64_t length) {
      uint64_t whole[stripLength], inner[stripLength];
      loadIndices(blocks, at, length, whole);
      loadIndices(offsets, at, length, inner);
      for (int64_t entry = 0; entry < length; ++entry)
        whole[entry] = whole[entry] * block + inner[entry];
      storeIndices(column, at, length, whole);
    });
  });
  return column;
}

} // namespace

void forEachEntry(const Storage &tensor, const Visit &visit) {
  if (!std::ranges::count(tensor.shape(), 0))
    Walk(tensor, visit).run();
}

void forEachEntryAt(const Storage &tensor, std::span<const int64_t> point,
                    std::optional<unsigned> free,
                    const std::function<void(int64_t, const std::byte *)> &visit) {
  const Encoding &encoding = tensor.encoding();

  for (Dimension dimension : encoding.map.dimensions()) {
    if (free != unsigned{dimension} &&
        (point[dimension] < 0 || point[dimension] >= tensor.shape()[dimension]))
      refuse("index ", point[dimension], " is outside dimension ", dimension, ", whose size is ",
             tensor.shape()[dimension]);
  }
  if (tensor.isDense())
    return visit(0, tensor.values().data(std::inner_product(point.begin(), point.end(),
                                                            tensor.strides().begin(), int64_t{0})));
  Shape wanted;
  for (Level level : encoding.levels()) {
    Dimension dimension = encoding.map[level].dimension;
    wanted.push_back(free == unsigned{dimension}
                         ? anyCoordinate
                         : encoding.map.levelCoordinate(level, point[dimension]));
  }
  unsigned batchRank = encoding.batchRank();
  int64_t batch = 0;
  for (unsigned level = 0; level < batchRank; ++level)
    batch = batch * tensor.levelShape()[level] + wanted[level];
  const std::vector<LevelView> levels = viewLevels(tensor, batch);
  Buffer values = tensor.batchShare(tensor.values(), batch);
  descendTo(std::span(levels).subspan(batchRank), std::span(wanted).subspan(batchRank), 0,
            [&](int64_t position) {
              visit(free ? encoding.map.dimensionCoordinate(Dimension(*free), wanted) : 0,
                    values.data(position));
            });
}

Buffer locateEntries(const Storage &tensor, std::span<const Buffer> columns) {
  const Encoding &encoding = tensor.encoding();
  unsigned batchRank = encoding.batchRank();
  Buffer places(sizeof(int64_t), columns.front().size());
  Chunks(places.size(), 8 * places.size()).runInSteps([&](int64_t first, int64_t end) {
    if (encoding.hasRowStarts() && encoding.isCanonical() && encoding.map.isPermutation()) {
      auto along = [&](unsigned level) {
        return columns[encoding.map[Level(level)].dimension].as<const int64_t>().subspan(
            first, end - first);
      };
      return withIndexType(encoding.coordinateBytes(), [&]<typename Coordinate>(Coordinate) {
        locateInRows<Coordinate>(viewLevels(tensor, 0).back(), along(0), along(1).data(),
                                 places.as<int64_t>().data() + first);
      });
    }
    Shape wanted(encoding.levelRank());
    std::vector<LevelView> levels;
    int64_t viewed = -1, start = 0, found = 0;
    const std::function<void(int64_t)> note = [&](int64_t position) { found = start + position; };
    for (int64_t point = first; point < end; ++point) {
      for (Level level : encoding.levels())
        wanted[level] = encoding.map.levelCoordinate(
            level, columns[encoding.map[level].dimension].as<int64_t>()[point]);
      int64_t batch = 0;
      for (unsigned level = 0; level < batchRank; ++level)
        batch = batch * tensor.levelShape()[level] + wanted[level];
      if (std::exchange(viewed, batch) != batch) {
        levels = viewLevels(tensor, batch);
        start = batch * tensor.batchShare(tensor.values(), batch).size();
      }
      found = -1;
      descendTo(std::span(levels).subspan(batchRank), std::span(wanted).subspan(batchRank), 0,
                note);
      places.as<int64_t>()[point] = found;
    }
  });
  return places;
}

int64_t valuesInFirstBatch(const Storage &tensor) {
  const std::vector<LevelView> levels = viewLevels(tensor, 0);
  int64_t nodes = 1;
  for (const LevelView &view : std::span(levels).subspan(tensor.encoding().batchRank())) {
    int64_t end = 0;
    for (int64_t parent = 0; parent < nodes; ++parent)
      end = std::max(end, view.endOfChildren(parent));
    nodes = end;
  }
  return nodes;
}

Entries listEntries(const Storage &tensor) {
  const Encoding &encoding = tensor.encoding();
  if (tensor.isDense()) {
    std::vector<unsigned> order(tensor.rank());
    std::iota(order.begin(), order.end(), 0U);
    return listElements(tensor, order, std::nullopt);
  }
  if (encoding.batchRank() > 0 || tensor.entryCount() == 0 || encoding.mayHaveGaps())
    return listByWalking(tensor);

  std::vector<LevelView> levels = viewLevels(tensor, 0);
  int64_t count = firstDescendant(levels, 1);
  Entries entries{std::vector<Buffer>(tensor.rank()), slice(tensor.values(), 0, count)};
  for (Level level : encoding.levels()) {
    const LevelExpr &expr = encoding.map[level];
    if (expr.part == LevelExpr::Part::Whole)
      entries.coordinates[expr.dimension] = levelColumn(levels, level, count);
    else if (expr.part == LevelExpr::Part::Offset)
      entries.coordinates[expr.dimension] =
          joinBlocks(levelColumn(levels, encoding.map.outerLevel(expr.dimension), count),
                     levelColumn(levels, level, count), expr.block, tensor.shape()[expr.dimension]);
  }
  return entries;
}

} // namespace tenuis
