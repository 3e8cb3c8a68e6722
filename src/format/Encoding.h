// Everything about how a tensor is stored, its shape and element type aside.
#pragma once

#include "format/DimLevelMap.h"
#include "format/LevelType.h"
#include "format/Limits.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenuis {

struct Encoding {
  DimLevelMap map;
  std::vector<LevelType> levelTypes;
  /// Bits: 8, 16, 32, 64, or 0 for unstated, which is stored as 64.
  unsigned positionWidth = 0, coordinateWidth = 0;

  /// Row-major.
  static Encoding dense(unsigned rank);
  /// Every level compressed; with `denseTop` the first is dense, as in CSR.
  static Encoding compressed(DimLevelMap map, bool denseTop);
  /// Dense rows, which list the diagonals on which their entries lie.
  static Encoding diagonals();
  /// Dense rows of compressed, dense blocks: BSR.
  static Encoding blockRows(int64_t height, int64_t width);
  /// One coordinate buffer a level, sorted and free of duplicates.
  static Encoding coo(DimLevelMap map);
  /// One coordinate buffer a level, in any order and with duplicates: a plain list of entries.
  static Encoding entryList(unsigned rank);

  [[nodiscard]] unsigned dimensionRank() const { return map.dimensionRank(); }
  [[nodiscard]] unsigned levelRank() const { return map.levelRank(); }
  [[nodiscard]] auto levels() const { return map.levels(); }
  [[nodiscard]] Level lastLevel() const { return Level(levelRank() - 1); }
  const LevelType &operator[](Level level) const { return levelTypes[level]; }

  [[nodiscard]] size_t positionBytes() const { return positionWidth ? positionWidth / 8 : 8; }
  [[nodiscard]] size_t coordinateBytes() const { return coordinateWidth ? coordinateWidth / 8 : 8; }

  [[nodiscard]] bool isAllDense() const;
  [[nodiscard]] unsigned batchRank() const;
  [[nodiscard]] bool mayHaveGaps() const;
  /// Two levels, where the second's positions say at which entry each of all the rows starts.
  [[nodiscard]] bool hasRowStarts() const;
  /// Whether the next level gives each node a further coordinate, which tells repeated ones apart.
  [[nodiscard]] bool sharesNodesWithNext(Level level) const;
  /// Whether the coordinate at position `p` is element `p` of a buffer, so many load at once.
  [[nodiscard]] bool hasCoordinateArray(Level level) const;
  /// The first level of a trailing run of a level with positions and singletons, if any.
  [[nodiscard]] std::optional<Level> cooStart() const;
  /// Whether entries are stored in the order of their level coordinates, each point at most once.
  [[nodiscard]] bool isCanonical() const;

  /// Whether building gives the level a new node for each entry. A nonunique level above a dense
  /// one shares its nodes all the same, or each entry would repeat a whole padded block.
  [[nodiscard]] bool hasNodePerEntry(Level level) const;

  /// Gives each unstated width 32 bits where that is enough for such a tensor, and 64 otherwise.
  [[nodiscard]] Encoding withFittingWidths(std::span<const int64_t> shape, int64_t entries) const;

  /// Throws unless the level types can follow each other and the widths are valid.
  void verify() const;

  /// The format's name (`csr`, `bsr(2,3)`) if it has one, or else its level map. Widths are left
  /// out.
  [[nodiscard]] std::string str() const;
  /// The text that `parseEncoding` reads back to this encoding.
  [[nodiscard]] std::string strWithWidths() const;

  bool operator==(const Encoding &) const = default;

private:
  void verifyPlace(Level level) const;
};

/// Reads a format's name, in any letter case, or a level map as MLIR writes it, which may be
/// followed by `posWidth = N` and `crdWidth = N`. Throws if it does not suit a tensor of `rank`.
Encoding parseEncoding(std::string_view text, unsigned rank);

/// The rank that a format's text implies, if it implies one: 2 for `csr`, none for `coo`.
std::optional<unsigned> impliedRank(std::string_view text);

} // namespace tenuis
