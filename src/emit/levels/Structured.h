// A structured level: every parent has `n` children, in order.
#pragma once

#include "emit/RuntimeCalls.h"
#include "emit/levels/LevelEmitter.h"

namespace tenuis {

class StructuredEmitter final : public ListingEmitter, InPlaceEmitter {
  Span children(Builder &, const LevelBuffers &level, Span parent) const override {
    Val first = parent.begin * unsigned{level.type.n};
    return {first, first + unsigned{level.type.n}};
  }
  Val nodeCount(Builder &, const LevelBuffers &level, Val parents) const override {
    return parents * unsigned{level.type.n};
  }

  const InPlaceEmitter *inPlace() const override { return this; }

  /// The level lies under dense ones, and every block is there from the start, padded with zeros at
  /// its lowest coordinates. So an entry takes a zero's slot, and moves to its place in order.
  void insert(Builder &b, const LevelBuffers &level, mlir::Value values, Val parent, Val coordinate,
              mlir::Value value) const override {
    mlir::Value coordinates = level.coordinates;
    unsigned n = level.type.n;
    Val first = parent * n, end = first + n;

    // Best is the slot with this coordinate, then the last that may be padding, then any zero.
    Variable slot(b, end), merit(b, b.index(0));
    b.forRange(first, end, [&](Val position) {
      Val held = b.loadIndex(coordinates, position);
      Val ifZero = b.select(held < n, b.index(2), b.index(1));
      Val own = b.select(held.equals(coordinate), b.index(3),
                         b.select(b.isNonzero(b.load(values, position)), b.index(0), ifZero));
      slot.set(b.select(own >= (*merit).max(1), position, *slot));
      merit.set((*merit).max(own));
    });
    b.ifThen((*slot).equals(end), [&] {
      callRuntime(b, RUNTIME(tenuis_try_full_block), b.index(n), b.index(level.type.m));
    });

    auto shift = [&](int step, Val limit) {
      auto isOutOfOrder = [&] {
        Val neighbour = b.loadIndex(coordinates, *slot + step);
        return step > 0 ? neighbour < coordinate : neighbour > coordinate;
      };
      b.whileLoop([&] { return b.guarded(~(*slot).equals(limit), isOutOfOrder, b.boolean(false)); },
                  [&] {
                    for (mlir::Value buffer : {coordinates, values})
                      b.store(b.load(buffer, *slot + step), buffer, *slot);
                    slot.set(*slot + step);
                  });
    };
    shift(1, end - 1);
    shift(-1, first);
    b.storeIndex(coordinate, coordinates, *slot);
    b.store(value, values, *slot);
  }
};

} // namespace tenuis
