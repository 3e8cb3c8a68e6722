#include "dialect/EncodingMaps.h"

#include "format/Fail.h"

namespace tenuis::sparse {

using namespace mlir;
using Part = LevelExpr::Part;

namespace {

/// Gives affine expressions the operators that `DimLevelMap` maps coordinates with.
struct AffineNumber {
  AffineExpr expr;

  AffineNumber operator/(int64_t block) const { return {expr.floorDiv(block)}; }
  AffineNumber operator%(int64_t block) const { return {expr % block}; }
};

std::optional<LevelExpr> toLevelExpr(AffineExpr expr) {
  if (auto whole = dyn_cast<AffineDimExpr>(expr))
    return LevelExpr{Dimension(whole.getPosition())};
  bool isBlock = expr.getKind() == AffineExprKind::FloorDiv;
  if (!isBlock && expr.getKind() != AffineExprKind::Mod)
    return std::nullopt;
  auto dimension = dyn_cast<AffineDimExpr>(cast<AffineBinaryOpExpr>(expr).getLHS());
  auto block = dyn_cast<AffineConstantExpr>(cast<AffineBinaryOpExpr>(expr).getRHS());
  if (!dimension || !block)
    return std::nullopt;
  return LevelExpr{Dimension(dimension.getPosition()), isBlock ? Part::Block : Part::Offset,
                   block.getValue()};
}

std::vector<LevelExpr> toLevelExprs(AffineMap dimToLvl) {
  if (dimToLvl.getNumSymbols() != 0)
    refuse("the map has symbols");
  std::vector<LevelExpr> levels;
  for (AffineExpr result : dimToLvl.getResults()) {
    std::optional<LevelExpr> expr = toLevelExpr(result);
    // MLIR simplifies blocks of size 1 to `d` and `0`. Any whole dimension can own that zero,
    // since the storage is the same.
    auto whole = std::ranges::find(levels, Part::Whole, &LevelExpr::part);
    if (result == 0 && whole != levels.end()) {
      whole->part = Part::Block;
      expr = LevelExpr{whole->dimension, Part::Offset};
    }
    if (!expr)
      refuse("level ", levels.size(),
             " is neither a dimension, nor a dimension's 'floordiv' or 'mod' by a number");
    levels.push_back(*expr);
  }
  return levels;
}

} // namespace

AffineMap dimToLvlOf(MLIRContext *context, const DimLevelMap &map) {
  SmallVector<AffineExpr> levels;
  for (Level level : map.levels()) {
    AffineNumber dimension{getAffineDimExpr(map[level].dimension, context)};
    levels.push_back(map.levelCoordinate(level, dimension).expr);
  }
  return AffineMap::get(map.dimensionRank(), 0, levels, context);
}

AffineMap lvlToDimOf(MLIRContext *context, const DimLevelMap &map) {
  auto levels = AffineMap::getMultiDimIdentityMap(map.levelRank(), context).getResults();
  SmallVector<AffineExpr> dimensions;
  for (Dimension dimension : map.dimensions())
    dimensions.push_back(map.dimensionCoordinate(dimension, levels));
  return AffineMap::get(map.levelRank(), 0, dimensions, context);
}

std::optional<DimLevelMap> toDimLevelMap(AffineMap dimToLvl, std::string *reason) {
  try {
    return DimLevelMap(dimToLvl.getNumDims(), toLevelExprs(dimToLvl));
  } catch (const Error &error) {
    if (reason)
      *reason = error.what();
    return std::nullopt;
  }
}

AffineMap inverseOf(AffineMap dimToLvl) {
  std::optional<DimLevelMap> map = toDimLevelMap(dimToLvl);
  return map ? lvlToDimOf(dimToLvl.getContext(), *map) : AffineMap();
}

} // namespace tenuis::sparse
