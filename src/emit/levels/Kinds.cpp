// The emitter for each kind of level.

#include "emit/levels/Compressed.h"
#include "emit/levels/Diagonal.h"
#include "emit/levels/Full.h"
#include "emit/levels/LooseCompressed.h"
#include "emit/levels/Singleton.h"
#include "emit/levels/Structured.h"

namespace tenuis {

namespace {

template <typename Emitter>
const Emitter soleEmitter{};

} // namespace

const LevelEmitter &emitterOf(const LevelType &type) {
  switch (type.kind) {
  case LevelKind::Dense:
  case LevelKind::Batch:
    return soleEmitter<FullEmitter>;
  case LevelKind::Compressed:
    return soleEmitter<CompressedEmitter>;
  case LevelKind::Singleton:
    return soleEmitter<SingletonEmitter>;
  case LevelKind::LooseCompressed:
    return soleEmitter<LooseCompressedEmitter>;
  case LevelKind::Structured:
    return soleEmitter<StructuredEmitter>;
  case LevelKind::Diagonal:
    return soleEmitter<DiagonalEmitter>;
  }
  __builtin_unreachable();
}

} // namespace tenuis
