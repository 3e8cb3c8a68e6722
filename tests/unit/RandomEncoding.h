#pragma once

#include "format/Encoding.h"

#include <algorithm>
#include <random>

namespace tenuis::test {

using Random = std::mt19937_64;

inline Encoding randomEncoding(Random &random, const Shape &shape) {
  using Part = LevelExpr::Part;
  std::vector<LevelExpr> levels;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t block = 2 + random() % 2;
    if (shape[axis] % block == 0 && random() % 2)
      levels.insert(levels.end(), {{Dimension(axis), Part::Block, block},
                                   {Dimension(axis), Part::Offset, block}});
    else
      levels.push_back({Dimension(axis)});
  }
  std::shuffle(levels.begin(), levels.end(), random);
  Encoding encoding{DimLevelMap(shape.size(), levels), {}, 16U << random() % 3, 8U << random() % 4};
  std::vector<LevelType> &types = encoding.levelTypes;
  while (types.size() < levels.size() && random() % 5 == 0)
    types.push_back({LevelKind::Batch});
  while (types.size() < levels.size()) {
    const LevelExpr &expr = levels[types.size()];
    bool isLast = types.size() + 1 == levels.size(), soa = random() % 2;
    LevelKind sparse = random() % 3 ? LevelKind::Compressed : LevelKind::LooseCompressed;
    if (isLast && expr.part == Part::Offset && random() % 2) {
      auto m = static_cast<uint8_t>(expr.block);
      types.push_back({.kind = LevelKind::Structured, .n = m, .m = m});
    } else if (random() % 3 == 0) {
      types.push_back({LevelKind::Dense});
    } else if (random() % 4) {
      types.push_back({.kind = sparse, .ordered = random() % 4 != 0});
    } else {
      types.push_back({.kind = sparse, .unique = false});
      while (types.size() < levels.size())
        types.push_back({LevelKind::Singleton, types.size() + 1 == levels.size(), true, soa});
    }
  }
  return encoding;
}

} // namespace tenuis::test
