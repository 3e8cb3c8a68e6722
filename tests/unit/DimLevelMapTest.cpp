#include "format/DimLevelMap.h"
#include "tenuis/error.h"

#include <gtest/gtest.h>

namespace tenuis {
namespace {

using Part = LevelExpr::Part;

DimLevelMap blocks2x3() {
  return {2,
          {{Dimension(1), Part::Block, 3},
           {Dimension(0), Part::Block, 2},
           {Dimension(0), Part::Offset, 2},
           {Dimension(1), Part::Offset, 3}}};
}

TEST(DimLevelMap, MapsShapesBothWays) {
  EXPECT_EQ(blocks2x3().levelShape(Shape{4, 9}), (Shape{3, 2, 2, 3}));
  EXPECT_EQ(blocks2x3().levelShape(Shape{dynamicSize, 9}), (Shape{3, dynamicSize, 2, 3}));
  EXPECT_EQ(blocks2x3().dimensionShape(Shape{3, 2, 2, 3}), (Shape{4, 9}));
}

TEST(DimLevelMap, MapsCoordinatesBothWays) {
  DimLevelMap map = blocks2x3();
  Shape point{3, 8}, levels;
  for (Level level : map.levels())
    levels.push_back(map.levelCoordinate(level, point[map[level].dimension]));
  EXPECT_EQ(levels, (Shape{2, 1, 1, 2}));
  for (Dimension dimension : map.dimensions())
    EXPECT_EQ(map.dimensionCoordinate(dimension, levels), point[dimension]);
}

TEST(DimLevelMap, RefusesWhatCannotBeInverted) {
  EXPECT_THROW(DimLevelMap(2, {{Dimension(0)}, {Dimension(0)}}), Error);
  EXPECT_THROW(DimLevelMap(1, {{Dimension(0), Part::Block, 2}}), Error);
  EXPECT_THROW((void)blocks2x3().levelShape(Shape{5, 9}), Error);
}

} // namespace
} // namespace tenuis
