// What the code of a kind of level is given to work on: to walk, to verify and to assemble.
#pragma once

#include "format/Fail.h"
#include "runtime/Chunks.h"
#include "runtime/Columns.h"
#include "runtime/Entries.h"
#include "runtime/Memory.h"

namespace tenuis {

/// One level of a tensor, within one batch.
struct LevelFields {
  Level level;
  LevelType type;
  int64_t size;
  Buffer positions{}, coordinates{};
  CoordinatePlace place{};
};

/// Words the faults in one batch of a tensor that comes from outside.
struct FieldCheck {
  const Encoding &encoding;
  /// What to call the format, if not by its own name.
  std::string_view name;
  int64_t batch;

  template <typename... Parts>
  [[noreturn]] void reject(const Parts &...cause) const {
    refuse("invalid ", name.empty() ? encoding.str() : name, " tensor: ", cause...,
           encoding.batchRank() ? concat(" (in batch ", batch, ")") : "");
  }

  /// A batch need not use all of its share.
  void requireSize(const Buffer &field, int64_t size, std::string_view what) const {
    if (field.size() < size || (field.size() > size && encoding.batchRank() == 0))
      reject("expected ", size, " ", what, ", but there are ", field.size());
  }

  void requirePositions(const LevelFields &fields, int64_t parents) const {
    int64_t bounds = multiplyCounts(parents, fields.type.positionsPerParent());
    requireSize(fields.positions, std::min(bounds, INT64_MAX - 1) + 1,
                concat("positions at level ", fields.level));
  }

  /// Returns `nodes`.
  [[nodiscard]] int64_t requireListed(const LevelFields &fields, int64_t nodes) const {
    requireSize(fields.coordinates, multiplyCounts(nodes, fields.place.stride),
                concat("coordinates at level ", fields.level));
    return nodes;
  }
};

/// Sorted, distinct entries that are given by level, on their way into the fields of `encoding`.
struct SortedEntries {
  Entries entries;
  /// Their split depths: see `addDuplicates`.
  const uint8_t *depths;
  const Encoding &encoding;
  Chunks chunks{entries.count()};

  /// The entry's coordinates, for a message.
  [[nodiscard]] std::string describe(int64_t entry) const {
    Shape byLevel, point;
    for (const Buffer &column : entries.coordinates)
      byLevel.push_back(column.indexAt(entry));
    for (Dimension dimension : encoding.map.dimensions())
      point.push_back(encoding.map.dimensionCoordinate(dimension, byLevel));
    return concat("(", join(point, ", "), ")");
  }
};

/// Consecutive entries of one chunk, on their way down the levels.
struct EntryStrip {
  int64_t chunk, first, length;
  /// Each entry's position in the level above, to be replaced by that in this one.
  uint64_t *places;
  /// Each entry's coordinate in this level, unless the level keeps its column.
  const uint64_t *coordinates;
};

/// One level while it is assembled. Threads place their strips at the same time.
struct LevelAssembly {
  const SortedEntries &sorted;
  Level level;
  LevelType type;
  int64_t size;
  /// An entry starts a node, or a parent, if its split depth is at most this.
  uint8_t depth, parentDepth;
  /// The fields to fill, where the level has them.
  Buffer *positions = nullptr, *coordinates = nullptr;
  CoordinatePlace place{};
  int64_t parents = 0, nodes = 0;
  /// For each chunk, the nodes that the entries before its next one have started.
  std::vector<int64_t> nodesBefore;
  /// The entries' column of coordinates becomes the level's field as it is.
  bool keepsColumn = false;

  /// Makes room for the coordinates of nodes that each have an entry below them.
  void allocateListed() {
    keepsColumn = nodes == sorted.entries.count() && place.stride == 1;
    if (!keepsColumn && place.offset == 0)
      *coordinates = Buffer(sorted.encoding.coordinateBytes(), multiplyCounts(nodes, place.stride));
  }

  /// Lists the coordinate of each node that an entry starts. The places must be this level's.
  void list(EntryStrip strip) const {
    if (keepsColumn)
      return;
    withIndexType(coordinates->elementBytes(), [&]<typename Index>(Index) {
      Index *listed = coordinates->as<Index>().data();
      const uint8_t *depths = sorted.depths + strip.first;
      auto [field, offset, stride] = place;
      for (int64_t i = 0, most = depth; i < strip.length; ++i)
        if (depths[i] <= most)
          listed[strip.places[i] * stride + offset] = static_cast<Index>(strip.coordinates[i]);
    });
  }
};

} // namespace tenuis
