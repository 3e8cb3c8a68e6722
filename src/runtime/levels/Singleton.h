// A singleton level: one more coordinate for each node of the level above.
#pragma once

#include "runtime/levels/LevelWork.h"

namespace tenuis {

struct SingletonLevel {
  static int64_t firstChild(const LevelFields &, int64_t parent) { return parent; }
  static int64_t endOfChildren(const LevelFields &, int64_t parent) { return parent + 1; }

  static int64_t checkSizes(const LevelFields &fields, int64_t parents, const FieldCheck &check) {
    return check.requireListed(fields, parents);
  }

  static void startAssembly(LevelAssembly &level) {
    const SortedEntries &sorted = level.sorted;
    level.nodes = level.parents;
    if (level.nodes != sorted.entries.count()) {
      int64_t entry = 0;
      while (sorted.depths[entry] <= level.parentDepth)
        ++entry;
      refuse("the entries at ", sorted.describe(entry - 1), " and ", sorted.describe(entry),
             " share a parent, but singleton level ", level.level,
             " holds one each; make the level above it nonunique");
    }
    level.allocateListed();
  }

  static void place(LevelAssembly &level, EntryStrip strip) { level.list(strip); }

  /// The entry that made the parent brings its child.
  static int64_t addParents(Storage &, Level, int64_t) { return 0; }
};

} // namespace tenuis
