// A dense level. Batch levels are made dense before any loop reads them.
#pragma once

#include "emit/levels/LevelEmitter.h"

namespace tenuis {

class FullEmitter final : public LevelEmitter {
  Span children(Builder &, const LevelBuffers &level, Span parent) const override {
    return {parent.begin * level.size, parent.end * level.size};
  }
  Val coordinateAt(Builder &, const LevelBuffers &level, const Span &,
                   Val position) const override {
    return position % level.size;
  }
  Extent extent(Builder &b, const LevelBuffers &level, Val parents) const override {
    return {parents * level.size, b.index(0)};
  }
};

} // namespace tenuis
