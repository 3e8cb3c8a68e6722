// The code that is emitted for one kind of level. A capability that a kind lacks is null.
#pragma once

#include "emit/Builder.h"
#include "format/LevelType.h"

namespace tenuis {

/// Consecutive positions in one level.
struct Span {
  Val begin, end;
  /// For the children of one parent, in a kind that computes their coordinates: that parent, and
  /// how far their elements of the buffer of coordinates lie from their positions.
  Val parent{}, shift{};

  static Span at(Val position) { return {position, position + 1}; }
  [[nodiscard]] Val length() const { return end - begin; }
};

/// One level of a tensor. The buffers that its type lacks are null.
struct LevelBuffers {
  LevelType type;
  Val size;
  mlir::Value positions, coordinates;
  /// Where the level lies among those that are interleaved with it.
  unsigned offset = 0, stride = 1;
};

/// For a level that has positions. Until `finish`, those of a parent without children are zero.
class PositionEmitter {
public:
  virtual ~PositionEmitter() = default;

  /// How many positions are read under that many parents.
  [[nodiscard]] virtual Val usedPositions(Val parents) const = 0;
  /// Records that the nodes in `added`, the level's last, belong to `parent`.
  virtual void addChildren(Builder &b, mlir::Value positions, Val parent, Span added) const = 0;
  /// Completes the `used` positions of a level in which some parents may have got no children.
  virtual void finish(Builder &b, mlir::Value positions, Val used) const = 0;
};

/// For a last level that inserts in place.
class InPlaceEmitter {
public:
  virtual ~InPlaceEmitter() = default;

  virtual void insert(Builder &b, const LevelBuffers &level, mlir::Value values, Val parent,
                      Val coordinate, mlir::Value value) const = 0;
};

class LevelEmitter {
public:
  /// How many nodes a level has, and how many elements of its buffer of coordinates they use.
  struct Extent {
    Val nodes, coordinates;
  };

  virtual ~LevelEmitter() = default;

  /// The positions under `parent`: one position, or a run of them with the same coordinate.
  [[nodiscard]] virtual Span children(Builder &b, const LevelBuffers &level, Span parent) const = 0;
  [[nodiscard]] virtual Val coordinateAt(Builder &b, const LevelBuffers &level,
                                         const Span &siblings, Val position) const = 0;
  [[nodiscard]] virtual Extent extent(Builder &b, const LevelBuffers &level, Val parents) const = 0;

  [[nodiscard]] virtual const PositionEmitter *positions() const { return nullptr; }
  [[nodiscard]] virtual const InPlaceEmitter *inPlace() const { return nullptr; }
};

/// What the kinds that list a coordinate for each node have in common.
class ListingEmitter : public LevelEmitter {
public:
  [[nodiscard]] Val coordinateAt(Builder &b, const LevelBuffers &level, const Span &,
                                 Val position) const final {
    return b.loadIndex(level.coordinates, position * level.stride + level.offset);
  }
  [[nodiscard]] Extent extent(Builder &b, const LevelBuffers &level, Val parents) const final {
    Val nodes = nodeCount(b, level, parents);
    return {nodes, nodes * level.stride};
  }

private:
  [[nodiscard]] virtual Val nodeCount(Builder &b, const LevelBuffers &level, Val parents) const = 0;
};

const LevelEmitter &emitterOf(const LevelType &type);

} // namespace tenuis
