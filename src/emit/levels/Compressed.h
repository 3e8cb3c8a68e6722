// A compressed level: the children of parent `p` lie from `positions[p]` up to `positions[p + 1]`.
#pragma once

#include "emit/levels/LevelEmitter.h"

namespace tenuis {

class CompressedEmitter final : public ListingEmitter, PositionEmitter {
  Span children(Builder &b, const LevelBuffers &level, Span parent) const override {
    return {b.loadIndex(level.positions, parent.begin), b.loadIndex(level.positions, parent.end)};
  }

  /// A position from outside may be negative.
  Val nodeCount(Builder &b, const LevelBuffers &level, Val parents) const override {
    return b.loadIndex(level.positions, parents).max(0);
  }

  const PositionEmitter *positions() const override { return this; }
  Val usedPositions(Val parents) const override { return parents + 1; }

  void addChildren(Builder &b, mlir::Value positions, Val parent, Span added) const override {
    b.storeIndex(added.end, positions, parent + 1);
  }

  /// A parent without children takes the end of the one before.
  void finish(Builder &b, mlir::Value positions, Val used) const override {
    Variable end(b, b.index(0));
    b.forRange(b.index(1), used, [&](Val slot) {
      end.set((*end).max(b.loadIndex(positions, slot)));
      b.storeIndex(*end, positions, slot);
    });
  }
};

} // namespace tenuis
