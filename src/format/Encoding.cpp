#include "format/Encoding.h"

#include "format/Fail.h"

#include <algorithm>

namespace tenuis {

Encoding Encoding::dense(unsigned rank) {
  return {DimLevelMap::identity(rank), std::vector<LevelType>(rank)};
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

Encoding Encoding::entryList(unsigned rank) {
  Encoding list = coo(DimLevelMap::identity(rank));
  for (LevelType &type : list.levelTypes)
    type.unique = type.ordered = false;
  return list;
}

bool Encoding::isAllDense() const { return std::ranges::all_of(levelTypes, &LevelType::isFull); }

unsigned Encoding::batchRank() const {
  return static_cast<unsigned>(std::ranges::count(levelTypes, LevelKind::Batch, &LevelType::kind));
}

std::optional<Level> Encoding::cooStart() const {
  unsigned first = levelRank();
  while (first > 0 && levelTypes[first - 1].kind == LevelKind::Singleton)
    --first;
  if (first == 0 || first == levelRank() || !levelTypes[first - 1].hasPositions())
    return std::nullopt;
  return Level(first - 1);
}

bool Encoding::isCanonical() const {
  return std::ranges::all_of(levels(), [&](Level level) {
    // Coordinates may repeat above a singleton, which tells the entries apart.
    bool mayRepeat = level != lastLevel() && levelTypes[level + 1].kind == LevelKind::Singleton;
    return levelTypes[level].ordered && (levelTypes[level].unique || mayRepeat);
  });
}

bool Encoding::hasNodePerEntry(Level level) const {
  return !levelTypes[level].unique &&
         std::ranges::all_of(levelTypes | std::views::drop(level), [](const LevelType &type) {
           return !type.isFull() && type.kind != LevelKind::Structured;
         });
}

Encoding Encoding::withFittingWidths(std::span<const int64_t> shape, int64_t entries) const {
  // Other libraries read these buffers as signed integers.
  constexpr int64_t narrowLimit = std::numeric_limits<int32_t>::max();
  bool narrowShape = std::ranges::all_of(shape, [](int64_t size) { return size <= narrowLimit; });
  Encoding fitted = *this;
  if (!positionWidth)
    fitted.positionWidth = entries <= narrowLimit ? 32 : 64;
  if (!coordinateWidth)
    fitted.coordinateWidth = narrowShape ? 32 : 64;
  return fitted;
}

void Encoding::verify() const {
  if (levelTypes.size() != levelRank())
    refuse("the format has ", levelRank(), " levels but ", levelTypes.size(), " level types");
  if (dimensionRank() > maxRank)
    refuse("rank ", dimensionRank(), " is above the limit of ", maxRank);
  for (unsigned width : {positionWidth, coordinateWidth})
    if (width != 0 && width != 8 && width != 16 && width != 32 && width != 64)
      refuse("a position or coordinate width must be 8, 16, 32 or 64, not ", width);
  for (Level level : levels()) {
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
    if (type.kind == LevelKind::Structured &&
        (level != lastLevel() || type.n == 0 || type.n > type.m ||
         (map[level].part == LevelExpr::Part::Offset && map[level].block != type.m)))
      refuse("a structured[n, m] level must be the last, with 0 < n <= m and a block of size m");
  }
}

} // namespace tenuis
