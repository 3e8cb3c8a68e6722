// A structured level: every parent has `n` children, in order. Where it has fewer entries, the
// lowest coordinates that are free hold the fill.
#pragma once

#include "runtime/levels/LevelWork.h"

#include <map>

namespace tenuis {

class StructuredLevel {
public:
  static int64_t firstChild(const LevelFields &fields, int64_t parent) {
    return parent * fields.type.n;
  }
  static int64_t endOfChildren(const LevelFields &fields, int64_t parent) {
    return firstChild(fields, parent + 1);
  }

  static int64_t checkSizes(const LevelFields &fields, int64_t parents, const FieldCheck &check) {
    return check.requireListed(fields, multiplyCounts(parents, fields.type.n));
  }

  static void startAssembly(LevelAssembly &level) {
    if (level.size < level.type.n)
      refuse("level ", level.level, " has size ", level.size, ", too small for ", level.type.str());
    *level.coordinates = Buffer(level.sorted.encoding.coordinateBytes(), 0);
    level.nodes = addGroups(*level.coordinates, level.type, level.parents);
  }

  static void place(LevelAssembly &level, EntryStrip strip) {
    for (int64_t i = 0; i < strip.length; ++i)
      strip.places[i] = placeInGroup(level, strip.first + i, strip.places[i]);
  }

  static int64_t addParents(Storage &tensor, Level level, int64_t count) {
    return addGroups(tensor.fields()[tensor.layout().coordinates(level).field],
                     tensor.encoding()[level], count);
  }

  static void requireRoom(const Storage &tensor, std::optional<int64_t> parent, int64_t entries) {
    const LevelType &type = tensor.encoding().levelTypes.back();
    for (int64_t slot = 0; parent && slot < type.n; ++slot)
      entries += valueAt(tensor, *parent * type.n + slot) != tensor.fill();
    if (entries > type.n)
      refuse("a block of a ", type.str(), " level cannot hold more than ", unsigned{type.n},
             " entries");
  }

  static void insertInPlace(Storage &tensor, int64_t parent, int64_t coordinate,
                            const void *value) {
    Level last = tensor.encoding().lastLevel();
    const Buffer &coordinates = tensor.coordinates(last), &values = tensor.values();
    int64_t n = tensor.encoding()[last].n, position = parent * n;
    std::map<int64_t, Scalar> entries{{coordinate, Scalar(tensor.type(), value)}};
    for (int64_t slot = position; slot < position + n; ++slot)
      if (Scalar stored = valueAt(tensor, slot); stored != tensor.fill())
        entries.emplace(coordinates.indexAt(slot), stored);
    requireRoom(tensor, std::nullopt, std::ssize(entries));
    for (int64_t unused = 0; std::ssize(entries) < n; ++unused)
      entries.emplace(unused, tensor.fill());
    for (const auto &[at, element] : entries) {
      coordinates.setIndexAt(position, at);
      std::memcpy(values.data(position++), element.data(), values.elementBytes());
    }
  }

private:
  static Scalar valueAt(const Storage &tensor, int64_t position) {
    return {tensor.type(), tensor.values().data(position)};
  }

  /// Appends the coordinates of groups that are all padding, and returns how many those are.
  static int64_t addGroups(Buffer &coordinates, LevelType type, int64_t groups) {
    int64_t node = coordinates.size(), added = multiplyCounts(groups, type.n);
    coordinates.resize(node + added);
    for (int64_t group = 0; group < groups; ++group)
      for (unsigned coordinate = 0; coordinate < type.n; ++coordinate)
        storeIndex(coordinates, node++, coordinate);
    return added;
  }

  /// The entry's position. The first of a group writes the group's coordinates.
  static uint64_t placeInGroup(const LevelAssembly &level, int64_t entry, uint64_t parent) {
    const SortedEntries &sorted = level.sorted;
    const Buffer &column = sorted.entries.coordinates[level.level];
    int64_t first = entry, end = entry + 1, n = level.type.n;
    while (sorted.depths[first] > level.parentDepth)
      --first;
    while (end < sorted.entries.count() && sorted.depths[end] > level.parentDepth)
      ++end;
    int64_t padding = n - (end - first);
    if (padding < 0)
      refuse("the group of the entry at ", sorted.describe(first), " has ", end - first,
             " entries, but ", level.type.str(), " holds only ", n);
    if (entry == first) {
      uint64_t next = 0;
      for (int64_t slot = 0, taken = first, left = padding; slot < n; ++slot, ++next) {
        if (taken < end && (left == 0 || loadIndex(column, taken) == next))
          next = loadIndex(column, taken++);
        else
          --left;
        storeIndex(*level.coordinates, parent * n + slot, next);
      }
    }
    int64_t unusedBefore = static_cast<int64_t>(loadIndex(column, entry)) - (entry - first);
    return parent * n + (entry - first) + std::min(padding, unusedBefore);
  }
};

} // namespace tenuis
