// Faster forms of the loops over stored entries.

#include "plan/Schedule.h"
#include "runtime/Networks.h"

namespace tenuis {

namespace {

/// Whether the level's coordinates are the loop's own, distinct, side by side and below `limit`.
bool suitsVectors(const Plan &plan, const LoopPlan &loop, Driver driver, int64_t limit) {
  const TensorUse &use = plan.operands[driver.operand].use;
  const LevelType &type = use.encoding[driver.level];
  return type.hasPositions() && type.unique && use.encoding.coordinateBytes() >= 4 &&
         use.levelSubscripts[driver.level].is(loop.variable) && use.sizesAreBounds &&
         levelSize(use, driver.level) <= static_cast<double>(limit);
}

bool drives(const LoopPlan &loop, unsigned operand) {
  return llvm::any_of(loop.drivers, [&](Driver driver) { return driver.operand == operand; });
}

/// An outermost loop is left out, since its keys would not stay in the cache.
bool canUnite(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const LoopPlan &loop = plan.loops[depth];
  const Formula &visited = plan.model->visited;
  return depth > 0 && (options.trustsBounds || plan.variableAt(depth).extent != dynamicSize) &&
         loop.drivers.size() >= 2 && loop.drivers.size() <= keyTagBits &&
         !visited.holds([&](unsigned operand) { return !drives(loop, operand); }) &&
         llvm::all_of(loop.drivers, [&](Driver driver) {
           return !visited.needs(driver.operand) &&
                  suitsVectors(plan, loop, driver, keyCoordinateLimit);
         });
}

/// Whether every united coordinate gives one element of a row, from the drivers' values alone.
bool canSpreadInLanes(const Plan &plan, unsigned depth) {
  const KernelModel &model = *plan.model;
  const LoopPlan &loop = plan.loops[depth];
  if (depth + 1 != plan.loops.size() || !plan.reservesRows || plan.rowFrom != depth ||
      !model.laneBits || model.hasSideEffects || model.result.encoding.coordinateBytes() < 4 ||
      !model.result.levelSubscripts.back().is(loop.variable))
    return false;
  return llvm::all_of(llvm::seq<unsigned>(plan.operands.size()), [&](unsigned operand) {
    const TensorUse &use = plan.operands[operand].use;
    if (!drives(loop, operand))
      return !usesVariable(use, loop.variable);
    return plan.operands[operand].levels.back().reach == Reach::Iterate &&
           model.visited.holds([&](unsigned other) { return other == operand; });
  });
}

/// Whether the loop looks up a table that serves several of its runs. Otherwise writing the table
/// is most of the cost.
bool hasReusedSieve(const Plan &plan, unsigned depth) {
  for (auto [index, operand] : llvm::enumerate(plan.operands))
    for (size_t level = 0; level < operand.levels.size(); ++level)
      if (plan.isSieve(depth, index, Level(level)) &&
          (level ? operand.levels[level - 1].depth : -1) + 1 < static_cast<int>(depth))
        return true;
  return false;
}

} // namespace

void chooseLoopShapes(Plan &plan, const PlanOptions &options) {
  const KernelModel &model = *plan.model;
  if (model.decidedBy || options.lanes == 1)
    return;
  for (auto [depth, loop] : llvm::enumerate(plan.loops)) {
    if (loop.drivers.empty() || loop.lanes > 1)
      continue;
    bool hasWideVectors = options.vectorBits >= 256;
    if (hasWideVectors && canUnite(plan, depth, options)) {
      // Narrower instruction sets have no load that spreads, and without lanes a pair gains
      // nothing.
      bool spreads = options.vectorBits >= 512 && canSpreadInLanes(plan, depth);
      loop.unitingBits = spreads || loop.drivers.size() > 2 ? options.vectorBits : 0;
      if (!spreads)
        continue;
      loop.lanes = std::min(options.vectorBits / model.laneBits, unsigned{spareKeys});
      for (Driver driver : loop.drivers)
        plan.operands[driver.operand].lanes = LaneAccess::Spread;
    } else if (loop.drivers.size() > 1) {
      continue;
    } else if (hasReusedSieve(plan, depth)) {
      if (hasWideVectors && plan.lengthAt(depth) > thresholds.longestUnsiftedWalk &&
          suitsVectors(plan, loop, loop.drivers.front(), int64_t{1} << 31))
        loop.siftingLanes = options.vectorBits / 32;
    } else if (depth + 1 == plan.loops.size() && plan.assembly == Assembly::Dense &&
               plan.accumulateFrom > depth && plan.lengthAt(depth) >= thresholds.leastLongWalk &&
               model.bodyOps <= thresholds.largestCopiedBody) {
      loop.copies = 4;
    }
  }
}

} // namespace tenuis
