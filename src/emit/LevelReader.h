// Reads a sparse tensor level by level.
#pragma once

#include "emit/levels/LevelEmitter.h"
#include "format/Encoding.h"

namespace tenuis {

class LevelReader {
public:
  /// Fetches the tensor's buffers at the builder's insertion point. It must have no batch level.
  LevelReader(Builder &b, mlir::Value tensor);

  [[nodiscard]] const Encoding &encoding() const { return encoding_; }
  [[nodiscard]] Val size(Level level) const { return levels_[level].size; }
  [[nodiscard]] mlir::Value values() const { return values_; }
  /// Indexed by position only where `Encoding::hasCoordinateArray` holds.
  [[nodiscard]] mlir::Value coordinates(Level level) const { return levels_[level].coordinates; }

  /// The parent of the first level.
  [[nodiscard]] Span root() const { return Span::at(b.index(0)); }
  /// The positions under `parent`: one position, or a run of them with the same coordinate.
  [[nodiscard]] Span children(Level level, Span parent) const;
  /// The position of a coordinate in a dense level.
  [[nodiscard]] Val locate(Level level, Span parent, Val coordinate) const;
  /// The level must store coordinates, as must those of the two searches.
  [[nodiscard]] Val coordinateAt(Level level, const Span &siblings, Val position) const;
  /// The first position in the span whose coordinate is not less than `coordinate`.
  [[nodiscard]] Val lowerBound(Level level, Span span, Val coordinate) const;
  /// The end of the run of `coordinate` with which the span begins.
  [[nodiscard]] Val runEnd(Level level, Span span, Val coordinate) const;
  /// The coordinate `distance` positions on, or the level's last. `position` must be in range,
  /// and the level must list its coordinates, without gaps.
  [[nodiscard]] Val coordinateAhead(Level level, Val position, int64_t distance) const;
  /// For a matrix with dense rows and compressed columns: hints at the position of a row that will
  /// be read later, and at the entries of one that will be read soon.
  void prefetchRows(Val later, Val soon) const;
  /// Hints at the coordinates and values of the last level, some way past `count` positions.
  void prefetchStream(Val position, int64_t count) const;
  /// How many entries lie under first-level coordinates below `coordinate`.
  [[nodiscard]] Val entriesBefore(Val coordinate) const;

private:
  Builder &b;
  Encoding encoding_;
  std::vector<LevelBuffers> levels_;
  mlir::Value values_;
};

} // namespace tenuis
