// What a kernel's loops do with each finished element, for each way of assembling the result.
#pragma once

#include "emit/DenseView.h"
#include "emit/Point.h"
#include "plan/Plan.h"

namespace tenuis {

class ResultWriter {
public:
  virtual ~ResultWriter() = default;

  /// The element's value before the terms at this point are folded in.
  virtual mlir::Value initial(const Point &point) = 0;
  /// `isReached` says whether there was any term.
  virtual void store(const Point &point, mlir::Value element, Val isReached) = 0;
  /// The buffer that is written in place, if there is one.
  virtual mlir::Value buffer() { return nullptr; }
  /// The buffer in which an element waits between its terms, if any does.
  virtual mlir::Value sums() { return buffer(); }
  /// Emits `use` with the element's position in that buffer, where it has one.
  virtual void withSum(const Point &point, llvm::function_ref<void(Val)> use) {}
  /// Hints that the element will be needed soon.
  virtual void prefetch(const Point &point) {}
  /// Wraps the loop that the result's `rowLoop` names, which runs at most `bound` times.
  virtual void row(const Point &point, Val bound, Builder::Body loop) { loop(); }
};

/// A chunk that begins inside a row leaves its part of that row's element here, with the element's
/// position plus one.
struct Carry {
  /// Negative for the first chunk.
  Val row;
  mlir::Value element, place, neutral;
};

/// Writes into a buffer that has a place for every element. Without `start`, elements are loaded.
/// The view's strides are unused when the places are those of the pattern operand.
std::unique_ptr<ResultWriter> inPlaceWriter(Builder &b, const Plan &plan, const ResultPlan &result,
                                            DenseView target, mlir::Value start,
                                            std::optional<Carry> carry = {});

/// Writes nothing, for a result that is only passed on.
std::unique_ptr<ResultWriter> passingWriter(Builder &b, const ResultPlan &result);

// The others are for a nest's one result.

/// Writes into a matrix's own pattern, through a zeroed table with a slot for each column.
std::unique_ptr<ResultWriter> refillWriter(Builder &b, const Plan &plan, const LevelReader &matrix,
                                           mlir::Value table, mlir::Value start);

/// A sparse tensor being built, whose first level starts at coordinate `firstCoordinate`.
struct Chain {
  Variable &tensor;
  Val firstCoordinate;
};

/// The buffers that `sparse_tensor.compress` empties. All but `added` are zero between rows.
struct Workspace {
  mlir::Value values, filled, added;

  static Workspace allocate(Builder &b, mlir::Type element, Val size);
  void release(Builder &b) const;
};

std::unique_ptr<ResultWriter> appendWriter(Builder &b, const Plan &plan, Chain chain,
                                           mlir::Value start);
/// Empties a workspace in which `count` slots are filled, at the end of a row.
using Drain = std::function<void(const Point &, Val count)>;
std::unique_ptr<ResultWriter> workspaceWriter(Builder &b, const Plan &plan, Workspace workspace,
                                              mlir::Value start, Drain drain);
/// The drain that makes the slots a row of the tensor.
Drain compressInto(Builder &b, const Plan &plan, Chain chain, Workspace workspace);
/// Lists a row in the workspace's `values` and `added`, from their start, and then sorts it.
std::unique_ptr<ResultWriter> sortingWriter(Builder &b, const Plan &plan, Chain chain,
                                            Workspace list, mlir::Value start);

/// Advances the row's slot in `counts` for each element. With `matrix`, the slot is the position
/// at which the element is written to that tensor's buffers.
std::unique_ptr<ResultWriter> countingWriter(Builder &b, const Plan &plan, mlir::Value counts,
                                             const LevelReader *matrix, mlir::Value start);

} // namespace tenuis
