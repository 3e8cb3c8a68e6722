// A loose compressed level: the children of parent `p` lie from `positions[2p]` up to
// `positions[2p + 1]`. It is built without gaps, much as a compressed level is.
#pragma once

#include "runtime/levels/Compressed.h"

namespace tenuis {

struct LooseCompressedLevel : private CompressedLevel {
  using CompressedLevel::addParents;
  using CompressedLevel::place;
  using CompressedLevel::startAssembly;

  static int64_t firstChild(const LevelFields &fields, int64_t parent) {
    return loadIndex(fields.positions, 2 * parent);
  }
  static int64_t endOfChildren(const LevelFields &fields, int64_t parent) {
    return loadIndex(fields.positions, 2 * parent + 1);
  }

  static int64_t checkSizes(const LevelFields &fields, int64_t parents, const FieldCheck &check) {
    // Nothing reads the trailing position, so it may be missing.
    if (fields.positions.size() != multiplyCounts(parents, 2))
      check.requirePositions(fields, parents);
    return check.requireListed(fields, fields.coordinates.size() / fields.place.stride);
  }

  static void finishAssembly(LevelAssembly &level) {
    CompressedLevel::finishAssembly(level);
    Buffer pairs(level.positions->elementBytes(), 2 * level.parents + 1);
    for (int64_t slot = 0; slot < pairs.size(); ++slot)
      storeIndex(pairs, slot, loadIndex(*level.positions, (slot + 1) / 2));
    *level.positions = std::move(pairs);
  }

  static bool isPacked(const Buffer &positions, int64_t nodes) {
    int64_t used = 0;
    for (int64_t slot = 0; slot + 1 < positions.size(); slot += 2) {
      int64_t first = positions.indexAt(slot), end = positions.indexAt(slot + 1);
      if (first == end ? first > used : first != used)
        return false;
      used += end - first;
    }
    return used == nodes;
  }

  static void addChildren(const Buffer &positions, int64_t parent, int64_t first, int64_t end) {
    if (positions.indexAt(2 * parent + 1) <= positions.indexAt(2 * parent))
      positions.setIndexAt(2 * parent, first);
    positions.setIndexAt(2 * parent + 1, end);
  }

  static void finishInsertions(const Buffer &positions) {
    CompressedLevel::finishInsertions(slice(positions, 0, positions.size() - 1));
  }

  static constexpr bool startsWithSparePosition = false;
};

} // namespace tenuis
