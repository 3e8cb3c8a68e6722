// How one loop finds its next coordinate.
#pragma once

#include "format/Encoding.h"

#include "llvm/ADT/ArrayRef.h"

#include "plan/PointTest.h"
#include <variant>

namespace tenuis {

/// A level whose stored coordinates a loop goes through.
struct Driver {
  unsigned operand;
  Level level;
};

/// What a loop fetches ahead.
struct Prefetches {
  /// An operand whose rows or elements the coordinates pick from far apart in memory.
  struct Pick {
    unsigned operand;
    int64_t stepsAhead;
    /// How many adjacent elements each coordinate picks, if the operand is dense.
    int64_t elements = 1;
  };
  std::vector<Pick> operands;
  /// The same for results, each of which is fetched `resultStepsAhead`.
  std::vector<unsigned> results;
  static constexpr int64_t resultStepsAhead = 24;
  /// The level's own coordinates and values.
  bool stream = false;
};

namespace loops {

/// Through every coordinate.
struct Counting {
  /// Points handled at once, in vector lanes, and in the masked steps that finish the loop.
  int64_t lanes = 1, tailLanes = 1;
  /// An unrolled reduction is folded on its own and then into the element, which shortens the chain
  /// of operations that each wait for the last.
  bool foldsApart = false;
  /// What subscripts gather by the loop's variable.
  Prefetches prefetches{};
};

/// The same for the rows of a dense product, many at a time. The next loop takes a strip of lanes,
/// and the one after that reduces. Between them a few rows at a time are kept in registers, so that
/// each strip that is loaded serves them all.
struct Tiling {
  int64_t rowsInRegisters, rowsInTile;
};

/// Through the distinct coordinates of one level, without which no point is visited.
struct Walking {
  Driver driver;
  int64_t lanes = 1;
  /// The lanes end with a masked step, rather than with one entry at a time.
  bool masksTail = false;
  /// Copies of the body, in a walk without lanes.
  int64_t copies = 1;
  Prefetches prefetches{};
};

/// The same, but `lanes` coordinates at a time are first tested against the tables that the loop
/// looks up, and only those that were found are visited.
struct Sifting {
  Driver driver;
  int64_t lanes;
  Prefetches prefetches{};
};

/// To the least coordinate of any of the levels, or to the next one where all are visited.
struct Merging {
  std::vector<Driver> drivers;
  /// Every element is first written as if the one level stored nothing, which needs no branch. Then
  /// those at its entries are written again.
  bool overwrites = false;
};

/// Through the union of the levels' coordinates, which vectors of `vectorBits` list beforehand.
struct Uniting {
  std::vector<Driver> drivers;
  unsigned vectorBits;
  int64_t lanes = 1;
  bool prefetchesStreams = false;
};

} // namespace loops

using LoopKind = std::variant<loops::Counting, loops::Tiling, loops::Walking, loops::Sifting,
                              loops::Merging, loops::Uniting>;

/// A run of more than `mostPlainSteps` is summed in blocks, each of which is compensated.
struct SumBlocks {
  int64_t mostPlainSteps, blockSteps;
};

struct LoopPlan {
  unsigned variable;
  LoopKind kind{};
  std::optional<SumBlocks> sumBlocks{};
  /// A limit, such as `j < i`, narrows the loop's range. A gate, such as `x[j] > 0`, is a test that
  /// each step must pass to enter the loops inside.
  llvm::SmallVector<const PointTest *, 1> limits{}, gates{};
  /// The estimated number of times that the loop's body runs in all.
  double visits = 0;

  /// Null if the loop is of another kind.
  template <typename Kind>
  [[nodiscard]] const Kind *as() const {
    return std::get_if<Kind>(&kind);
  }
  template <typename Kind>
  [[nodiscard]] Kind *as() {
    return std::get_if<Kind>(&kind);
  }

  [[nodiscard]] bool counts() const { return as<loops::Counting>() || as<loops::Tiling>(); }
  /// Whether each step is a visit, and their number is known at the start.
  [[nodiscard]] bool hasKnownLength() const { return counts() || as<loops::Walking>(); }
  [[nodiscard]] llvm::ArrayRef<Driver> drivers() const;
  [[nodiscard]] bool isDrivenBy(unsigned operand) const;
  /// The points for which the body runs at once.
  [[nodiscard]] int64_t lanes() const;
  /// Null unless the loop walks or sifts. A counting loop's own are not given here.
  [[nodiscard]] const Prefetches *prefetches() const;
};

} // namespace tenuis
