// Where each kind of level may stand, and the usual stacks of them.

#include "format/LevelKinds.h"

#include "format/Encoding.h"
#include "format/Fail.h"

namespace tenuis {

std::optional<LevelKind> parseLevelKind(std::string_view name) {
  for (size_t kind = 0; kind < levelTraits.size(); ++kind)
    if (levelTraits[kind].name == name)
      return static_cast<LevelKind>(kind);
  return std::nullopt;
}

Encoding Encoding::compressed(DimLevelMap map, bool denseTop) {
  std::vector<LevelType> types(map.levelRank(), {LevelKind::Compressed});
  if (denseTop && !types.empty())
    types.front() = {LevelKind::Dense};
  return {std::move(map), std::move(types)};
}

Encoding Encoding::coo(DimLevelMap map) {
  std::vector<LevelType> types(map.levelRank(),
                               {.kind = LevelKind::Singleton, .unique = false, .soa = true});
  if (!types.empty()) {
    types.front() = {.kind = LevelKind::Compressed, .unique = false};
    types.back().unique = true;
  }
  return {std::move(map), std::move(types)};
}

Encoding Encoding::blockRows(int64_t height, int64_t width) {
  using Part = LevelExpr::Part;
  Dimension row(0), column(1);
  return {DimLevelMap(2, {{row, Part::Block, height},
                          {column, Part::Block, width},
                          {row, Part::Offset, height},
                          {column, Part::Offset, width}}),
          {{LevelKind::Dense}, {LevelKind::Compressed}, {LevelKind::Dense}, {LevelKind::Dense}}};
}

Encoding Encoding::diagonals() {
  return {DimLevelMap::identity(2), {{LevelKind::Dense}, {LevelKind::Diagonal}}};
}

void Encoding::verifyPlace(Level level) const {
  const LevelType &type = levelTypes[level];
  const LevelType *parent = level > 0 ? &levelTypes[level - 1] : nullptr;
  bool isSingleton = type.kind == LevelKind::Singleton;
  bool belowSingleton = parent && parent->kind == LevelKind::Singleton;
  if (type.isFull() && !(type.unique && type.ordered))
    refuse("level ", level, " stores every coordinate, so it is always unique and ordered");
  if (type.soa && !isSingleton)
    refuse("level ", level, " is not a singleton, so it cannot be 'soa'");
  if (isSingleton && !belowSingleton && !(parent && parent->hasPositions()))
    refuse("singleton level ", level, " must follow a compressed or singleton level");
  if (belowSingleton && (!isSingleton || type.soa != parent->soa))
    refuse("level ", level, " follows a singleton, so it must be one too, with the same 'soa'");
  if (type.kind == LevelKind::Batch && parent && parent->kind != LevelKind::Batch)
    refuse("batch level ", level, " must come before every other kind of level");
  if (type.kind == LevelKind::Diagonal &&
      (level != 1 || levelRank() != 2 || parent->kind != LevelKind::Dense || !type.unique ||
       !type.ordered))
    refuse("a diagonal level must be the second of two, below a dense one, unique and ordered");
  if (type.kind == LevelKind::Structured &&
      (level != lastLevel() || type.n == 0 || type.n > type.m ||
       (map[level].part == LevelExpr::Part::Offset && map[level].block != type.m)))
    refuse("a structured[n, m] level must be the last, with 0 < n <= m and a block of size m");
}

} // namespace tenuis
