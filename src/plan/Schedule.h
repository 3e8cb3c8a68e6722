// The plan that follows from a loop order and a choice of operands to convert.
#pragma once

#include "plan/Plan.h"

namespace tenuis {

struct Choice {
  /// Loop variables, outermost first.
  std::vector<unsigned> order;
  /// For each operand.
  std::vector<bool> converts;
};

/// Null if the result cannot be assembled in that order.
std::optional<Plan> schedule(const std::shared_ptr<const KernelModel> &model, const Choice &choice,
                             const PlanOptions &options);

/// Whether loops in this order would have to search a level that a converted operand could walk.
bool disagrees(const TensorUse &use, llvm::ArrayRef<unsigned> order);

// The steps of `schedule`, each of which adds its decisions to the plan.

/// Finds each loop's drivers and visits, and adds the cost of reading the operands.
void chooseDrivers(Plan &plan);
/// False if no strategy suits the loop order.
bool chooseAssembly(Plan &plan);
/// Gives the loop at `depth` vector lanes, if every tensor and the body allow it.
bool chooseLanes(Plan &plan, unsigned depth, const PlanOptions &options);
void chooseThreading(Plan &plan, const PlanOptions &options);

/// The steps that change no price, and so are taken for the chosen plan alone.
void chooseLoopShapes(Plan &plan, const PlanOptions &options);
void choosePrefetches(Plan &plan);
void chooseSums(Plan &plan, const PlanOptions &options);
void chooseRefill(Plan &plan);

void noteFeatures(const Plan &plan);

/// The deepest loop whose variable is in the set, or -1.
int depthOf(const Plan &plan, uint64_t variables);
bool usesVariable(const TensorUse &use, unsigned variable);
/// Whether one step of the variable moves to the adjacent element of a tensor.
bool isAdjacent(const TensorUse &use, unsigned variable);
/// Whether a table with a slot for each of `size` coordinates is in proportion to the operands.
bool canAffordTable(const KernelModel &model, double size);
double levelSize(const TensorUse &use, Level level);

} // namespace tenuis
