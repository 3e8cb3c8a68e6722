// A loose compressed level: the children of parent `p` lie from `positions[2p]` up to
// `positions[2p + 1]`.
#pragma once

#include "emit/levels/LevelEmitter.h"

namespace tenuis {

class LooseCompressedEmitter final : public ListingEmitter, PositionEmitter {
  static Span rangeOf(Builder &b, mlir::Value positions, Val parent) {
    return {b.loadIndex(positions, parent * 2), b.loadIndex(positions, parent * 2 + 1)};
  }

  Span children(Builder &b, const LevelBuffers &level, Span parent) const override {
    return rangeOf(b, level.positions, parent.begin);
  }

  /// The ranges may come in any order.
  Val nodeCount(Builder &b, const LevelBuffers &level, Val parents) const override {
    Variable end(b, b.index(0));
    b.forRange(b.index(0), usedPositions(parents),
               [&](Val slot) { end.set((*end).max(b.loadIndex(level.positions, slot))); });
    return *end;
  }

  const PositionEmitter *positions() const override { return this; }
  Val usedPositions(Val parents) const override { return parents * 2; }

  void addChildren(Builder &b, mlir::Value positions, Val parent, Span added) const override {
    Span before = rangeOf(b, positions, parent);
    b.storeIndex(b.select(before.end > before.begin, before.begin, added.begin), positions,
                 parent * 2);
    b.storeIndex(added.end, positions, parent * 2 + 1);
  }

  /// Writes each empty range as (0, 0), which is what MLIR's direct code prints.
  void finish(Builder &b, mlir::Value positions, Val used) const override {
    b.forRange(b.index(0), used / 2, [&](Val parent) {
      b.ifThen(rangeOf(b, positions, parent).length().equals(0), [&] {
        for (Val slot : {parent * 2, parent * 2 + 1})
          b.storeIndex(b.index(0), positions, slot);
      });
    });
  }
};

} // namespace tenuis
