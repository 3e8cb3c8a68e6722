// A compressed level: the children of parent `p` lie from `positions[p]` up to `positions[p + 1]`.
//
// However it is built, a parent with children records its end. The others keep zero until the level
// is finished, and then take the end of the parent before.
#pragma once

#include "runtime/levels/LevelWork.h"

#include <utility>

namespace tenuis {

struct CompressedLevel {
  static int64_t firstChild(const LevelFields &fields, int64_t parent) {
    return loadIndex(fields.positions, parent);
  }
  static int64_t endOfChildren(const LevelFields &fields, int64_t parent) {
    return firstChild(fields, parent + 1);
  }

  static int64_t checkSizes(const LevelFields &fields, int64_t parents, const FieldCheck &check) {
    check.requirePositions(fields, parents);
    if (int64_t start = fields.positions.indexAt(0))
      check.reject("the positions at level ", fields.level, " start at ", start, ", not 0");
    int64_t nodes = fields.positions.indexAt(parents);
    if (nodes < 0 || nodes > fields.coordinates.size())
      check.reject("the positions at level ", fields.level, " end at ", nodes, ", but there are ",
                   fields.coordinates.size() / fields.place.stride, " coordinates");
    return check.requireListed(fields, nodes);
  }

  static void startAssembly(LevelAssembly &level) {
    const SortedEntries &sorted = level.sorted;
    const Encoding &encoding = sorted.encoding;
    level.nodesBefore.resize(sorted.chunks.count());
    sorted.chunks.run([&](int64_t chunk, int64_t first, int64_t end) {
      level.nodesBefore[chunk] =
          level.depth == encoding.levelRank()
              ? end - first
              : std::count_if(sorted.depths + first, sorted.depths + end,
                              [most = level.depth](uint8_t depth) { return depth <= most; });
    });
    for (int64_t &nodes : level.nodesBefore)
      level.nodes += std::exchange(nodes, level.nodes);
    if (static_cast<uint64_t>(level.nodes) > indexLimit(encoding.positionBytes()))
      fail(Error::Kind::Overflow, "position ", level.nodes, " at level ", level.level,
           " does not fit in ", encoding.positionWidth, " bits; use a larger posWidth");
    *level.positions =
        Buffer::zeroed(encoding.positionBytes(), std::min(level.parents, INT64_MAX - 1) + 1);
    level.allocateListed();
  }

  static void place(LevelAssembly &level, EntryStrip strip) {
    withIndexType(level.positions->elementBytes(), [&]<typename Index>(Index) {
      Index *positions = level.positions->as<Index>().data();
      const uint8_t *depths = level.sorted.depths + strip.first;
      uint64_t *places = strip.places;
      int64_t nodes = level.nodesBefore[strip.chunk];
      uint8_t depth = level.depth, parentDepth = level.parentDepth;
      int64_t last = level.sorted.entries.count() - 1 - strip.first;
      for (int64_t i = 0, count = strip.length; i < count; ++i) {
        nodes += depths[i] <= depth;
        // Only a parent's last entry writes its end, since its others may be another thread's.
        if (i == last || depths[i + 1] <= parentDepth)
          positions[places[i] + 1] = static_cast<Index>(nodes);
        places[i] = nodes - 1;
      }
      level.nodesBefore[strip.chunk] = nodes;
    });
    level.list(strip);
  }

  static void finishAssembly(LevelAssembly &level) { finishInsertions(*level.positions); }

  static int64_t addParents(Storage &tensor, Level level, int64_t count) {
    Buffer &positions = tensor.fields()[tensor.layout().positions(level)];
    int64_t before = positions.size();
    positions.resize(before + count * tensor.encoding()[level].positionsPerParent());
    std::fill(positions.data(before), positions.data(positions.size()), std::byte{});
    return 0;
  }

  static void addChildren(const Buffer &positions, int64_t parent, int64_t, int64_t end) {
    positions.setIndexAt(parent + 1, end);
  }

  static void finishInsertions(const Buffer &positions) {
    withIndexType(positions.elementBytes(), [&]<typename Position>(Position end) {
      for (Position &position : positions.as<Position>())
        position = end = std::max(end, position);
    });
  }

  static constexpr bool startsWithSparePosition = true;
};

} // namespace tenuis
