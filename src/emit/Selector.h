// Keeps the best elements of each row of a nest's result, for `tenuis.top`.
#pragma once

#include "emit/Operands.h"
#include "emit/ResultWriter.h"

namespace tenuis {

class Selector {
public:
  /// Allocates one thread's buffers, which `release` frees.
  Selector(Builder &b, const Plan &plan);
  void release();

  /// The selector must outlive the writer.
  std::unique_ptr<ResultWriter> writerFor(Chain chain);

private:
  class Row;
  class DirectWriter;
  class DenseRowWriter;

  void drain(Row &row, Val count);

  Builder &b;
  const Plan &plan;
  const assembly::Selected &planned;
  Selection selection;
  mlir::Value start;
  Val rowSize, capacity;
  mlir::Value heap;
  /// A dense row is its `values` alone.
  Workspace workspace;
  /// How the epilogue's other inputs are read, and which input is the nest's result.
  Plan epiloguePlan;
  std::optional<Operands> epilogueOperands;
  unsigned produced = 0;
};

} // namespace tenuis
