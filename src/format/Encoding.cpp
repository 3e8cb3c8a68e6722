#include "format/Encoding.h"

#include "format/Fail.h"

#include <algorithm>

namespace tenuis {

Encoding Encoding::dense(unsigned rank) {
  return {DimLevelMap::identity(rank), std::vector<LevelType>(rank)};
}

Encoding Encoding::entryList(unsigned rank) {
  Encoding list = coo(DimLevelMap::identity(rank));
  for (LevelType &type : list.levelTypes)
    type.unique = type.ordered = false;
  return list;
}

bool Encoding::isAllDense() const { return std::ranges::all_of(levelTypes, &LevelType::isFull); }

unsigned Encoding::batchRank() const {
  return static_cast<unsigned>(std::ranges::count_if(levelTypes, &LevelType::splitsBuffers));
}

bool Encoding::mayHaveGaps() const {
  return std::ranges::any_of(levelTypes, &LevelType::mayHaveGaps);
}

bool Encoding::hasRowStarts() const {
  return levelRank() == 2 && levelTypes[0].isFull() && batchRank() == 0 &&
         levelTypes[1].hasCumulativePositions();
}

bool Encoding::sharesNodesWithNext(Level level) const {
  return level != lastLevel() && levelTypes[level + 1].isBranchless();
}

bool Encoding::hasCoordinateArray(Level level) const {
  return levelTypes[level].listsCoordinates() && !levelTypes[level].isInterleaved() &&
         (level == lastLevel() || !levelTypes[level + 1].isInterleaved());
}

std::optional<Level> Encoding::cooStart() const {
  unsigned first = levelRank();
  while (first > 0 && levelTypes[first - 1].isBranchless())
    --first;
  if (first == 0 || first == levelRank() || !levelTypes[first - 1].hasPositions())
    return std::nullopt;
  return Level(first - 1);
}

bool Encoding::isCanonical() const {
  return std::ranges::all_of(levels(), [&](Level level) {
    return levelTypes[level].ordered && (levelTypes[level].unique || sharesNodesWithNext(level));
  });
}

bool Encoding::hasNodePerEntry(Level level) const {
  return !levelTypes[level].unique &&
         std::ranges::none_of(levelTypes | std::views::drop(level), &LevelType::isPadded);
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
  for (Level level : levels())
    verifyPlace(level);
}

} // namespace tenuis
