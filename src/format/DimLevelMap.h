// Dimensions are the axes that the user sees; levels are the axes of the storage.
#pragma once

#include <cstdint>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

namespace tenuis {

/// An axis number that indexes containers but does not convert to the other kind of axis.
template <typename Tag>
class Axis {
public:
  constexpr Axis() = default;
  constexpr explicit Axis(size_t number) : number_(static_cast<unsigned>(number)) {}
  constexpr operator unsigned() const { return number_; }

  /// The axes from `first` up to `end`.
  static auto range(size_t first, size_t end) {
    return std::views::iota(first, end) | std::views::transform([](size_t n) { return Axis(n); });
  }

private:
  unsigned number_ = 0;
};

using Dimension = Axis<struct DimensionTag>;
using Level = Axis<struct LevelTag>;

using Shape = std::vector<int64_t>;

/// A size that is known only at run time. MLIR uses the same value.
inline constexpr int64_t dynamicSize = std::numeric_limits<int64_t>::min();

/// Which part of which dimension a level holds.
struct LevelExpr {
  enum class Part : uint8_t {
    Whole,
    Block,  ///< dimension floordiv block
    Offset, ///< dimension mod block
  };

  Dimension dimension;
  Part part = Part::Whole;
  int64_t block = 1;

  bool operator==(const LevelExpr &) const = default;
};

/// Maps shapes and coordinates between dimensions and levels, for permutations and blocks.
///
/// The templates work on any number-like type with `/`, `%` and `*` by an integer and `+`, so
/// the runtime maps integers and the compiler maps SSA values and affine expressions by one rule.
class DimLevelMap {
public:
  DimLevelMap() = default;
  /// Throws unless each dimension is held whole by one level, or split between two by one block.
  DimLevelMap(unsigned dimensionRank, std::vector<LevelExpr> levels);

  static DimLevelMap identity(unsigned rank);
  /// Level `l` holds dimension `order[l]`.
  static DimLevelMap permutation(std::span<const unsigned> order);

  [[nodiscard]] unsigned dimensionRank() const { return dimensionRank_; }
  [[nodiscard]] unsigned levelRank() const { return static_cast<unsigned>(levels_.size()); }
  [[nodiscard]] auto dimensions() const { return Dimension::range(0, dimensionRank()); }
  [[nodiscard]] auto levels() const { return Level::range(0, levelRank()); }
  const LevelExpr &operator[](Level level) const { return levels_[level]; }

  [[nodiscard]] bool isPermutation() const { return levelRank() == dimensionRank(); }
  [[nodiscard]] bool isIdentity() const;
  /// The level that holds the dimension whole, or its block number.
  [[nodiscard]] Level outerLevel(Dimension dimension) const;

  /// Dynamic sizes stay dynamic. Throws if a block does not divide its dimension.
  [[nodiscard]] Shape levelShape(std::span<const int64_t> dimensionShape) const;
  [[nodiscard]] Shape dimensionShape(std::span<const int64_t> levelShape) const;

  template <typename Number>
  [[nodiscard]] Number levelCoordinate(Level level, const Number &dimensionCoordinate) const {
    const LevelExpr &expr = levels_[level];
    if (expr.part == LevelExpr::Part::Whole)
      return dimensionCoordinate;
    return expr.part == LevelExpr::Part::Block ? dimensionCoordinate / expr.block
                                               : dimensionCoordinate % expr.block;
  }

  template <typename Numbers>
  [[nodiscard]] auto dimensionCoordinate(Dimension dimension,
                                         const Numbers &levelCoordinates) const {
    Level outer = outerLevel(dimension);
    auto coordinate = levelCoordinates[outer];
    for (Level level : levels())
      if (levels_[level].dimension == dimension && level != outer)
        coordinate = coordinate * levels_[level].block + levelCoordinates[level];
    return coordinate;
  }

  bool operator==(const DimLevelMap &) const = default;

private:
  unsigned dimensionRank_ = 0;
  std::vector<LevelExpr> levels_;
};

} // namespace tenuis
