#include "format/DimLevelMap.h"

#include "format/Fail.h"

#include <algorithm>
#include <numeric>

namespace tenuis {

using Part = LevelExpr::Part;

DimLevelMap::DimLevelMap(unsigned dimensionRank, std::vector<LevelExpr> levels)
    : dimensionRank_(dimensionRank), levels_(std::move(levels)) {
  for (const LevelExpr &expr : levels_) {
    if (expr.dimension >= dimensionRank)
      refuse("a level holds dimension ", expr.dimension, ", but the rank is ", dimensionRank);
    if (expr.block < 1)
      refuse("a block size must be positive, not ", expr.block);
  }
  for (Dimension dimension : dimensions()) {
    auto holds = [&](const LevelExpr &expr) { return expr.dimension == dimension; };
    auto count = std::ranges::count_if(levels_, holds);
    if (count == 0)
      refuse("no level holds dimension ", dimension);
    const LevelExpr &first = *std::ranges::find_if(levels_, holds);
    const LevelExpr &last = *std::find_if(levels_.rbegin(), levels_.rend(), holds);
    bool isWhole = count == 1 && first.part == Part::Whole;
    bool isSplit = count == 2 && first.block == last.block && first.part != last.part &&
                   first.part != Part::Whole && last.part != Part::Whole;
    if (!isWhole && !isSplit)
      refuse("dimension ", dimension,
             " must be stored once: whole, or as 'floordiv' and 'mod' of one block size");
  }
}

DimLevelMap DimLevelMap::identity(unsigned rank) {
  std::vector<unsigned> order(rank);
  std::iota(order.begin(), order.end(), 0U);
  return permutation(order);
}

DimLevelMap DimLevelMap::permutation(std::span<const unsigned> order) {
  std::vector<LevelExpr> levels;
  levels.reserve(order.size());
  for (unsigned dimension : order)
    levels.push_back({Dimension(dimension)});
  return {static_cast<unsigned>(order.size()), std::move(levels)};
}

bool DimLevelMap::isIdentity() const {
  return isPermutation() && std::ranges::all_of(levels(), [&](Level level) {
           return levels_[level].dimension == unsigned{level};
         });
}

Level DimLevelMap::outerLevel(Dimension dimension) const {
  return Level(std::ranges::find_if(levels_,
                                    [&](const LevelExpr &expr) {
                                      return expr.dimension == dimension &&
                                             expr.part != Part::Offset;
                                    }) -
               levels_.begin());
}

Shape DimLevelMap::levelShape(std::span<const int64_t> dimensionShape) const {
  Shape shape;
  shape.reserve(levels_.size());
  for (const LevelExpr &expr : levels_) {
    int64_t size = dimensionShape[expr.dimension];
    if (size != dynamicSize && size % expr.block != 0)
      refuse("dimension ", expr.dimension, " has size ", size,
             ", which is not a multiple of its block size ", expr.block);
    if (expr.part == Part::Offset)
      shape.push_back(expr.block);
    else
      shape.push_back(size == dynamicSize ? size : size / expr.block);
  }
  return shape;
}

Shape DimLevelMap::dimensionShape(std::span<const int64_t> levelShape) const {
  Shape shape;
  for (Dimension dimension : dimensions()) {
    Level level = outerLevel(dimension);
    int64_t size = levelShape[level];
    shape.push_back(size == dynamicSize ? size : size * levels_[level].block);
  }
  return shape;
}

} // namespace tenuis
