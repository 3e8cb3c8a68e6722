#include "format/Descriptor.h"

namespace tenuis {

std::vector<int64_t> describe(const Encoding &encoding, ElementType type) {
  std::vector<int64_t> words{static_cast<int64_t>(type), encoding.positionWidth,
                             encoding.coordinateWidth, encoding.dimensionRank(),
                             encoding.levelRank()};
  for (Level level : encoding.levels()) {
    const LevelExpr &expr = encoding.map[level];
    words.insert(words.end(), {static_cast<int64_t>(encoding[level].toBits()), expr.dimension,
                               static_cast<int64_t>(expr.part), expr.block});
  }
  return words;
}

TensorDescription readDescriptor(const int64_t *words) {
  auto next = [&] { return static_cast<unsigned>(*words++); };
  TensorDescription result{.type = static_cast<ElementType>(next())};
  result.encoding.positionWidth = next();
  result.encoding.coordinateWidth = next();
  unsigned dimensionRank = next();
  std::vector<LevelExpr> levels(next());
  result.encoding.levelTypes.reserve(levels.size());
  for (LevelExpr &expr : levels) {
    result.encoding.levelTypes.push_back(LevelType::fromBits(static_cast<uint64_t>(*words++)));
    expr = {Dimension(next()), static_cast<LevelExpr::Part>(next()), *words++};
  }
  result.encoding.map = DimLevelMap(dimensionRank, std::move(levels));
  return result;
}

} // namespace tenuis
