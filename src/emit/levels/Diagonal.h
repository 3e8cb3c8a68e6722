// A diagonal level: see `runtime/levels/Diagonal.h`. Only the runtime builds one.

#pragma once

#include "emit/levels/LevelEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tenuis {

class DiagonalEmitter final : public LevelEmitter {
  Span children(Builder &b, const LevelBuffers &level, Span parent) const override {
    Val first = b.loadIndex(level.positions, parent.begin * 2);
    // An empty run of parents may lie behind the last.
    Val start = b.loadIndex(level.positions, parent.begin + parent.end.min(parent.begin + 1));
    return {first, b.loadIndex(level.positions, parent.end * 2), parent.begin, start - first};
  }

  Val coordinateAt(Builder &b, const LevelBuffers &level, const Span &siblings,
                   Val position) const override {
    mlir::Value distance = b.load(level.coordinates, position + siblings.shift);
    if (!distance.getType().isIndex())
      distance = b.make<mlir::arith::IndexCastOp>(b.getIndexType(), distance);
    return siblings.parent + distance;
  }

  Extent extent(Builder &b, const LevelBuffers &level, Val parents) const override {
    Variable used(b, b.index(0));
    b.forRange(b.index(0), parents, [&](Val parent) {
      Span row = children(b, level, Span::at(parent));
      used.set((*used).max(row.end + row.shift));
    });
    return {b.loadIndex(level.positions, parents * 2).max(0), *used};
  }
};

} // namespace tenuis
