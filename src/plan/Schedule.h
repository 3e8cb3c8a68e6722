// The plan that follows from a loop order and a choice of operands to convert.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

/// What the planner searches over. All else in a plan follows from it.
struct Choice {
  /// Loop variables, outermost first.
  std::vector<unsigned> order;
  /// For each operand.
  std::vector<bool> converts;
};

/// Null if some result cannot be assembled in that order.
std::optional<Plan> schedule(const std::shared_ptr<const NestModel> &model, const Choice &choice,
                             const PlanOptions &options);

/// Whether loops in this order would have to search a level that a converted operand could walk.
bool disagrees(const TensorUse &use, llvm::ArrayRef<unsigned> order);

// The steps of `schedule`, each of which adds its decisions to the plan.

/// Finds each loop's drivers and visits, and adds the cost of reading the operands.
void chooseDrivers(Plan &plan);
/// False if no strategy suits the loop order.
bool chooseAssembly(Plan &plan, ResultPlan &result);
/// Gives the loop at `depth` vector lanes, if every tensor and body allows it.
bool chooseLanes(Plan &plan, unsigned depth, const PlanOptions &options);
/// Takes the three innermost loops in tiles, if they are a large dense product.
void chooseTiles(Plan &plan, const PlanOptions &options);
void chooseThreads(Plan &plan, const PlanOptions &options);

/// The steps that change no price, and so are taken for the chosen plan alone.
void chooseRefill(Plan &plan);
void chooseLoopShapes(Plan &plan, const PlanOptions &options);
void choosePrefetches(Plan &plan);
void chooseSums(Plan &plan, const PlanOptions &options);

/// Why the nest's kernels cannot share these loops, or nothing.
llvm::StringRef obstacleToSharing(const Plan &plan);
/// Whether the operand has unsorted rows, and some plan might walk them as they are.
bool mayStayUnsorted(const NestModel &model, unsigned operand);
/// Whether this plan may walk those rows unsorted, since it adds up what it finds in any order.
bool needsNoOrder(const Plan &plan, unsigned operand);
/// Whether the loop merges one level with every coordinate, and may write an element twice.
bool mayOverwrite(const Plan &plan, unsigned depth);
/// Whether the three innermost loops have the form that `loops::Tiling` needs.
bool allowsTiles(const Plan &plan);
/// Whether chunks that end inside the rows of the operand would give the right results.
bool canSplitRows(const Plan &plan, unsigned operand);
/// Whether it is a matrix whose rows are runs of distinct columns, as in CSR.
inline bool hasCompressedRows(const Encoding &encoding) {
  return encoding.map.isPermutation() && encoding.hasRowStarts() && encoding[Level(1)].unique;
}
/// Whether a table with a slot for each of `size` coordinates is in proportion to the operands.
bool canAffordTable(const NestModel &model, double size);

} // namespace tenuis
