// A dense level. Within one batch, a batch level is walked in the same way.
#pragma once

#include "runtime/levels/LevelWork.h"

namespace tenuis {

struct FullLevel {
  static int64_t firstChild(const LevelFields &fields, int64_t parent) {
    return parent * fields.size;
  }
  static int64_t endOfChildren(const LevelFields &fields, int64_t parent) {
    return firstChild(fields, parent + 1);
  }
  static int64_t coordinate(const LevelFields &fields, int64_t parent, int64_t node) {
    return node - firstChild(fields, parent);
  }

  static void place(LevelAssembly &level, EntryStrip strip) {
    for (int64_t i = 0, size = level.size; i < strip.length; ++i)
      strip.places[i] = strip.places[i] * size + strip.coordinates[i];
  }

  static int64_t addParents(Storage &tensor, Level level, int64_t count) {
    return multiplyCounts(count, tensor.levelShape()[level]);
  }
};

} // namespace tenuis
