// A nest's inputs, ready to be read: how cursors descend through them and load their elements.
#pragma once

#include "emit/DenseView.h"
#include "emit/Point.h"
#include "plan/Plan.h"

#include <map>

namespace tenuis {

class Operands {
public:
  /// The tables of one thread's scattered levels, by operand and level.
  using Tables = std::map<std::pair<unsigned, unsigned>, mlir::Value>;

  /// An input that is `absent` has no tensor yet, and is never loaded.
  Operands(Builder &b, const Plan &plan, std::optional<unsigned> absent = {});

  [[nodiscard]] const LevelReader &reader(unsigned operand) const { return *readers[operand]; }
  [[nodiscard]] mlir::Value values(unsigned input) const { return views[input].buffer; }
  [[nodiscard]] Val extent(unsigned variable) const { return extents[variable]; }

  /// The point outside every loop.
  [[nodiscard]] Point origin() const;
  [[nodiscard]] Tables allocateTables() const;

  /// The positions of a level under the cursor; none if the operand is not alive.
  [[nodiscard]] Span children(const Point &point, unsigned operand, Level level) const;
  /// Moves the cursors through the levels that the loop at `depth` looks up.
  void lookUp(Point &point, int depth, const Tables &tables) const;
  /// Loads the elements that are known at `depth`, and scatters the levels whose parents are.
  void arrive(Point &point, int depth, const Tables &tables) const;

  /// Finds every element at the point's variables, whatever the plan's loops are.
  void seek(Point &point) const;
  /// The input's element, or one for each lane, where its cursor has arrived.
  [[nodiscard]] mlir::Value load(const Point &point, unsigned input) const;
  /// The element of an input that is not encoded, at the point's first lane.
  [[nodiscard]] mlir::Value loadDense(const Point &point, unsigned input) const;

  /// Hints at the elements of an operand that is not encoded.
  void prefetch(const Point &point, Prefetches::Pick wanted) const;

private:
  void search(Point &point, unsigned operand, Level level, Val coordinate) const;

  Builder &b;
  const Plan &plan;
  llvm::SmallVector<Val> extents;
  std::vector<std::optional<LevelReader>> readers;
  /// For each input. That of an encoded one has only its values.
  std::vector<DenseView> views;
  /// A buffer with the fill of each input that may be absent where the body runs.
  std::vector<mlir::Value> fillSlots;
};

/// The tensor's coordinates at the point, a value for each dimension.
llvm::SmallVector<Val> coordinatesOf(Builder &b, const TensorUse &use, const Point &point);

} // namespace tenuis
