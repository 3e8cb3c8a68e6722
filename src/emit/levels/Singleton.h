// A singleton level: one more coordinate for each node of the level above.
#pragma once

#include "emit/levels/LevelEmitter.h"

namespace tenuis {

class SingletonEmitter final : public ListingEmitter {
  Span children(Builder &, const LevelBuffers &, Span parent) const override { return parent; }
  Val nodeCount(Builder &, const LevelBuffers &, Val parents) const override { return parents; }
};

} // namespace tenuis
