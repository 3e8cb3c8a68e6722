// A plan's loops, for one thread.
#pragma once

#include "emit/Accumulator.h"
#include "emit/Partition.h"
#include "emit/ResultWriter.h"

namespace tenuis {

class LoopNest {
public:
  /// Allocates the thread's tables, which `release` frees.
  LoopNest(Builder &b, const Plan &plan, const Operands &operands);
  void release();

  /// Emits the loops over one chunk, with a writer for each result.
  void emit(llvm::ArrayRef<ResultWriter *> writers, const Chunk &part);

private:
  /// A driver's stored coordinates, less `offset`, are the loop variable's values.
  struct Walk {
    Driver driver;
    Span span;
    Val offset;
  };
  using Walks = llvm::SmallVector<Walk, 2>;

  /// A result, at the place in the loops that is being emitted.
  struct Output {
    const ResultPlan &plan;
    ir::KernelOp kernel;
    ResultWriter *writer = nullptr;
    /// Its element, and whether a term has reached it, in the loops that accumulate.
    std::unique_ptr<Accumulator> element{};
    std::unique_ptr<Variable> isReached{};
    /// The place for the thread's `ScatteredSums`, if the result is sampled.
    mlir::Value scatteredSums{};
    /// Which of a tile's rows in registers it stands for.
    unsigned row = 0;
  };

  /// Looks the operands up at the point, and goes on inwards if it is to be visited.
  void enter(int depth, Point point);
  /// All that lies inside this many loops: further loops, and then the terms that belong here.
  void descend(unsigned depth, const Point &point);
  void loop(unsigned depth, const Point &point);

  // Elements.cpp: the results' elements in registers.
  void startElement(Output &output, const Point &point);
  void addTerm(Output &output, const Point &point);
  mlir::Value finishElement(Output &output, const Point &point);
  /// The results whose registers the loop at `depth` adds to.
  llvm::SmallVector<Output *> accumulatingIn(unsigned depth);
  /// Runs `steps` with an accumulator in each lane, for the results that the loop reduces.
  void inLanes(unsigned depth, int64_t lanes, Builder::Body steps);
  /// A loop over `span` that sums in blocks, or ends once its value is decided, if the plan says.
  void repeat(unsigned depth, Span span, int64_t step, llvm::function_ref<void(Val)> body);
  Val isUndecided(unsigned depth);

  Walks startWalks(unsigned depth, const Point &point, Span range);
  void count(unsigned depth, const loops::Counting &counting, const Point &point, Span range);

  // Tiles.cpp: dense products.
  void allocateStrips();
  void tile(unsigned depth, const loops::Tiling &tiling, const Point &point, Span range);
  /// Packs the strip at the point, and runs the reduction for each group of the tile's rows.
  void reduceTile(unsigned depth, Point point);
  /// The point in each of the rows that are in registers. Outside a tile, just itself.
  llvm::SmallVector<Point, 1> rowsAt(unsigned depth, const Point &point);

  // Limits.cpp: the points that tests leave.
  Span limited(unsigned depth, const Point &point, Span range);
  Val passesGates(int depth, const Point &point);

  // Walk.cpp: the entries of one level.
  void walk(unsigned depth, const loops::Walking &walking, const Point &point, const Walk &walked);
  /// The body for `lanes` entries, of which those from `end` on are masked if that is given.
  void visit(unsigned depth, Point point, const Walk &walked, Val position, int64_t lanes,
             Val end = {});
  void sift(unsigned depth, const loops::Sifting &sifting, const Point &point, const Walk &walked);
  /// `ahead` gives the loop's variable so many steps on.
  void prefetch(unsigned depth, const Prefetches &prefetches, Point point,
                llvm::function_ref<Val(int64_t)> ahead);

  // Merge.cpp: the entries of several.
  void merge(unsigned depth, const Point &point, Span range, const Walks &walks);
  void overwrite(unsigned depth, const Point &point, Span range, const Walk &walked);
  void allocateKeys(unsigned depth);
  void unite(unsigned depth, const loops::Uniting &uniting, const Point &point, const Walks &walks);

  // Sampling.cpp: long sums in memory.
  void whileSampling(Val mostSteps, Builder::Body loop);
  void sampleNowAndThen(Builder::Body innerLoops);
  void show(unsigned depth, const Point &point);

  /// The plan's formula, with `ofDriver` in place of the drivers' flags.
  Val isPresent(const Point &point, const Walks &walks = {},
                llvm::function_ref<Val(size_t)> ofDriver = nullptr);

  Builder &b;
  const Plan &plan;
  const Operands &operands;
  Operands::Tables tables;
  /// For each loop that unites, two buffers that take turns to receive the keys.
  std::map<unsigned, std::array<mlir::Value, 2>> keys;
  /// For each input, the buffer into which its strip is packed, if it is.
  llvm::SmallVector<mlir::Value> strips;
  struct {
    /// Set while the loops inside a tile are emitted, and inside a group of its rows.
    std::optional<Span> rows;
    Val first;
  } tiled;
  std::vector<Output> outputs;
  Chunk chunk;

  struct {
    Variable *wait = nullptr, *hasSampled = nullptr;
    /// Whether the loops being emitted show their elements rather than add to them.
    bool isShowing = false;
  } sampler;
};

/// Emits the loops for every chunk, where threads need nothing of their own but the writers.
void runLoops(
    Builder &b, const Plan &plan, const Operands &operands, const Partition &partition,
    llvm::function_ref<std::unique_ptr<ResultWriter>(const Chunk &, unsigned result)> makeWriter);

} // namespace tenuis
