// A plan's loops, for one thread.
#pragma once

#include "emit/Accumulator.h"
#include "emit/Partition.h"
#include "emit/ResultWriter.h"

namespace tenuis {

class LoopNest {
public:
  /// Allocates the thread's tables, which `release` frees.
  LoopNest(Builder &b, ir::KernelOp kernel, const Plan &plan, const Operands &operands);
  void release();

  /// Emits the loops over one chunk.
  void emit(ResultWriter &resultWriter, const Chunk &part);

private:
  /// A driver's stored coordinates, less `offset`, are the loop variable's values.
  struct Walk {
    Driver driver;
    Span span;
    Val offset;
  };
  using Walks = llvm::SmallVector<Walk, 2>;

  void enter(int depth, Point point);
  void accumulate(unsigned depth, const Point &point);
  void loopOrBody(unsigned depth, const Point &point);
  void body(const Point &point);

  Walks startWalks(unsigned depth, const Point &point, Span range);
  void count(unsigned depth, const Point &point, Span range);

  // Walk.cpp: the entries of one level.
  void walk(unsigned depth, const Point &point, const Walk &walked);
  /// The body for `lanes` entries, of which those from `end` on are masked if that is given.
  void visit(unsigned depth, Point point, const Walk &walked, Val position, int64_t lanes,
             Val end = {});
  void sift(unsigned depth, const Point &point, const Walk &walked);
  void prefetch(unsigned depth, Point point, Driver driver, Val position);

  // Merge.cpp: the entries of several.
  void merge(unsigned depth, const Point &point, Span range, const Walks &walks);
  void allocateKeys(unsigned depth);
  void unite(unsigned depth, const Point &point, const Walks &walks);

  // Sampling.cpp: long sums in memory.
  void whileSampling(Val mostSteps, Builder::Body loop);
  void sampleNowAndThen(Builder::Body innerLoops);
  void show(const Point &point);

  /// A loop over `span` that ends early if it is a reduction whose value is decided.
  void repeat(unsigned depth, Span span, int64_t step, llvm::function_ref<void(Val)> body);
  Val isUndecided(unsigned depth);
  void inLanes(unsigned depth, int64_t lanes, Builder::Body steps);

  /// The plan's formula, with `ofDriver` in place of the drivers' flags.
  Val isPresent(const Point &point, const Walks &walks = {},
                llvm::function_ref<Val(size_t)> ofDriver = nullptr);

  Builder &b;
  ir::KernelOp kernel;
  const Plan &plan;
  const Operands &operands;
  Operands::Tables tables;
  /// For each loop that unites, two buffers that take turns to receive the keys.
  std::map<unsigned, std::array<mlir::Value, 2>> keys;

  ResultWriter *writer = nullptr;
  Chunk chunk;
  /// The result's element, and whether a term has reached it, in the loops that accumulate.
  Accumulator *element = nullptr;
  Variable *isReached = nullptr;

  /// The place for the thread's `ScatteredSums`, if the plan samples.
  mlir::Value scatteredSums;
  struct {
    Variable *wait = nullptr, *hasSampled = nullptr;
    /// Whether the loops being emitted show their elements rather than add to them.
    bool isShowing = false;
  } sampler;
};

} // namespace tenuis
