// A diagonal level: the children of row `p` lie from `positions[2p]` up to `positions[2p + 2]`. The
// coordinates hold signed distances from the main diagonal, and those of the row start at
// `positions[2p + 1]`. Rows with the same distances share them, so a stencil has almost none.

#pragma once

#include "runtime/levels/Compressed.h"

#include <unordered_map>

namespace tenuis {

class DiagonalLevel : private CompressedLevel {
public:
  using CompressedLevel::place;
  using CompressedLevel::startAssembly;

  static int64_t firstChild(const LevelFields &fields, int64_t parent) {
    return loadIndex(fields.positions, 2 * parent);
  }
  static int64_t endOfChildren(const LevelFields &fields, int64_t parent) {
    return firstChild(fields, parent + 1);
  }
  static int64_t coordinate(const LevelFields &fields, int64_t parent, int64_t node) {
    uint64_t slot = loadIndex(fields.positions, 2 * parent + 1) + node - firstChild(fields, parent);
    return static_cast<int64_t>(
        parent + extended(loadIndex(fields.coordinates, slot), fields.coordinates.elementBytes()));
  }

  static int64_t checkSizes(const LevelFields &fields, int64_t parents, const FieldCheck &check) {
    check.requirePositions(fields, parents);
    if (int64_t start = firstChild(fields, 0))
      check.reject("the positions at level ", fields.level, " start at ", start, ", not 0");
    for (int64_t row = 0; row < parents; ++row) {
      stopIfInterrupted();
      int64_t first = firstChild(fields, row), end = endOfChildren(fields, row);
      auto start = static_cast<int64_t>(loadIndex(fields.positions, 2 * row + 1));
      if (end < first || start < 0 || end - first > fields.coordinates.size() - start)
        check.reject("the positions of row ", row, " give no range within the ",
                     fields.coordinates.size(), " distances");
      for (int64_t node = first, last = -1; node < end; ++node) {
        int64_t own = coordinate(fields, row, node);
        if (own <= std::exchange(last, own) || own >= fields.size)
          check.reject("coordinate ", own, " in row ", row, " is out of order or out of range");
      }
    }
    return firstChild(fields, parents);
  }

  static void finishAssembly(LevelAssembly &level) {
    CompressedLevel::finishAssembly(level);
    const Buffer &columns = level.sorted.entries.coordinates[level.level];
    Buffer pairs(level.positions->elementBytes(), 2 * level.parents + 1);
    Distances distances{Buffer(level.sorted.encoding.coordinateBytes())};
    for (int64_t row = 0; row < level.parents; ++row) {
      stopIfInterrupted();
      auto first = static_cast<int64_t>(loadIndex(*level.positions, row));
      auto end = static_cast<int64_t>(loadIndex(*level.positions, row + 1));
      storeIndex(pairs, 2 * row, first);
      storeIndex(pairs, 2 * row + 1, distances.add(row, slice(columns, first, end - first)));
    }
    storeIndex(pairs, 2 * level.parents, level.nodes);
    *level.positions = std::move(pairs);
    distances.all.shrinkToFit();
    *level.coordinates = std::move(distances.all);
    level.keepsColumn = false;
  }

private:
  static uint64_t extended(uint64_t distance, size_t bytes) {
    size_t spare = 64 - 8 * bytes;
    return static_cast<uint64_t>(static_cast<int64_t>(distance << spare) >> spare);
  }

  struct Distances {
    Buffer all;
    /// Where the last list with each hash starts.
    std::unordered_map<size_t, int64_t> starts{};
    int64_t latest = 0;

    /// Where the row's distances start, after adding them if they are new.
    int64_t add(int64_t row, const Buffer &columns) {
      int64_t fresh = all.size();
      all.resize(fresh + columns.size());
      for (int64_t entry = 0; entry < columns.size(); ++entry) {
        uint64_t distance = loadIndex(columns, entry) - row;
        if (extended(distance, all.elementBytes()) != distance)
          fail(Error::Kind::Overflow, "diagonal ", static_cast<int64_t>(distance),
               " does not fit in ", 8 * all.elementBytes(), " bits; use a larger crdWidth");
        storeIndex(all, fresh + entry, distance);
      }
      auto listAt = [&](int64_t start) {
        return std::string_view(reinterpret_cast<const char *>(all.data(start)),
                                columns.size() * all.elementBytes());
      };
      auto isAt = [&](int64_t start) {
        return start + columns.size() <= fresh && listAt(start) == listAt(fresh);
      };
      if (!isAt(latest)) {
        int64_t &known =
            starts.try_emplace(std::hash<std::string_view>()(listAt(fresh)), fresh).first->second;
        latest = known = isAt(known) ? known : fresh;
      }
      if (latest != fresh)
        all.resize(fresh);
      return latest;
    }
  };
};

} // namespace tenuis
