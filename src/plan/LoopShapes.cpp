// Faster forms of the loops, such as sifting and uniting. They are chosen last, for the cheapest
// plan alone.

#include "plan/Schedule.h"
#include "runtime/Networks.h"

namespace tenuis {

namespace {

/// Whether the level's coordinates are the loop's own, distinct, side by side and below `limit`.
bool suitsVectors(const Plan &plan, const LoopPlan &loop, Driver driver, int64_t limit) {
  const TensorUse &use = plan.operands[driver.operand].use;
  const LevelType &type = use.encoding[driver.level];
  return type.hasPositions() && type.unique && !use.hasUnsortedRows &&
         use.encoding.hasCoordinateArray(driver.level) && use.encoding.coordinateBytes() >= 4 &&
         use.levelSubscripts[driver.level].is(loop.variable) && use.sizesAreBounds &&
         use.levelSize(driver.level) <= static_cast<double>(limit);
}

/// An outermost loop is left out, since its keys would not stay in the cache.
bool canUnite(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const LoopPlan &loop = plan.loops[depth];
  const Formula &visited = plan.model->visited;
  return depth > 0 && (options.trustsBounds || plan.variableAt(depth).extent != dynamicSize) &&
         loop.drivers().size() >= 2 && loop.drivers().size() <= keyTagBits &&
         !visited.holds([&](unsigned operand) { return !loop.isDrivenBy(operand); }) &&
         llvm::all_of(loop.drivers(), [&](Driver driver) {
           return !visited.needs(driver.operand) &&
                  suitsVectors(plan, loop, driver, keyCoordinateLimit);
         });
}

/// Whether every united coordinate gives one element of a row, from the drivers' values alone.
bool canSpreadInLanes(const Plan &plan, unsigned depth) {
  const NestModel &model = *plan.model;
  const LoopPlan &loop = plan.loops[depth];
  const ResultPlan &result = plan.results.front();
  if (depth + 1 != plan.loops.size() || !result.as<assembly::Appended>() ||
      result.rowLoop() != depth || !result.kernel->laneBits || model.hasSideEffects ||
      (result.filters && ir::KernelOp(result.kernel->op).combines()) ||
      result.use().encoding.coordinateBytes() < 4 ||
      !result.use().levelSubscripts.back().is(loop.variable))
    return false;
  return llvm::all_of(llvm::seq<unsigned>(plan.operands.size()), [&](unsigned operand) {
    const TensorUse &use = plan.operands[operand].use;
    if (!loop.isDrivenBy(operand))
      return !use.uses(loop.variable);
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

void shapeMerge(Plan &plan, unsigned depth, const PlanOptions &options) {
  LoopPlan &loop = plan.loops[depth];
  if (mayOverwrite(plan, depth))
    loop.as<loops::Merging>()->overwrites = true;
  if (options.vectorBits < 256 || !canUnite(plan, depth, options))
    return;
  // Narrower instruction sets have no load that spreads, and without lanes a pair gains nothing.
  loops::Uniting uniting{loop.drivers(), options.vectorBits};
  if (options.vectorBits >= 512 && canSpreadInLanes(plan, depth)) {
    uniting.lanes =
        std::min(options.vectorBits / plan.results.front().kernel->laneBits, unsigned{spareKeys});
    for (Driver driver : uniting.drivers)
      plan.operands[driver.operand].lanes = LaneAccess::Spread;
  }
  if (uniting.lanes > 1 || uniting.drivers.size() > 2)
    loop.kind = std::move(uniting);
}

void shapeWalk(Plan &plan, unsigned depth, loops::Walking &walking, const PlanOptions &options) {
  LoopPlan &loop = plan.loops[depth];
  auto scattersCheaply = [&](const ResultPlan &result) {
    return result.depth <= depth || (result.isDense() && result.accumulateFrom > depth &&
                                     result.kernel->bodyOps <= thresholds.largestCopiedBody);
  };
  if (hasReusedSieve(plan, depth)) {
    if (options.vectorBits >= 256 && plan.lengthAt(depth) > thresholds.longestUnsiftedWalk &&
        suitsVectors(plan, loop, walking.driver, int64_t{1} << 31))
      loop.kind = loops::Sifting{walking.driver, options.vectorBits / 32};
  } else if (depth + 1 == plan.loops.size() && plan.lengthAt(depth) >= thresholds.leastLongWalk &&
             llvm::all_of(plan.results, scattersCheaply)) {
    walking.copies = 4;
  }
}

void shapeCount(const Plan &plan, unsigned depth, loops::Counting &counting) {
  const LoopVariable &variable = plan.variableAt(depth);
  if (depth + 1 < plan.loops.size()) {
    // A known rest of a register tile is one narrower tile, so the inner loops run once for it.
    if (variable.extent != dynamicSize && variable.extent % counting.lanes != 0 &&
        !(depth == 0 && plan.threads))
      counting.tailLanes = std::max<int64_t>(counting.tailLanes,
                                             llvm::PowerOf2Ceil(variable.extent % counting.lanes));
    return;
  }
  auto sums = llvm::make_filter_range(
      plan.results, [&](const ResultPlan &result) { return result.accumulatesIn(depth); });
  counting.foldsApart =
      variable.isUnrolled() && !sums.empty() &&
      llvm::all_of(sums, [](const ResultPlan &result) { return result.kernel->canRegroup; });
}

} // namespace

bool mayOverwrite(const Plan &plan, unsigned depth) {
  const LoopPlan &loop = plan.loops[depth];
  if (depth + 1 != plan.loops.size() || loop.drivers().size() != 1 ||
      !plan.model->visited.isEverywhere() || plan.model->hasSideEffects || plan.model->swept)
    return false;
  Driver driver = loop.drivers().front();
  return plan.operands[driver.operand].use.encoding[driver.level].unique &&
         llvm::all_of(plan.results, [&](const ResultPlan &result) {
           ir::KernelOp op = result.kernel->op;
           return result.depth <= depth ||
                  (result.isDense() && result.as<assembly::InPlace>() && !result.filters &&
                   !result.kernel->reduced && !op.combines() && !op.readsResult() &&
                   !llvm::is_contained(op.getInputs(), op.getDestination()));
         });
}

void chooseLoopShapes(Plan &plan, const PlanOptions &options) {
  if (auto *sorted = plan.results.front().as<assembly::SortedRows>())
    sorted->vectorBits = options.vectorBits;
  if (plan.model->decidedBy)
    return;
  for (auto [depth, loop] : llvm::enumerate(plan.loops)) {
    if (auto *counting = loop.as<loops::Counting>())
      shapeCount(plan, depth, *counting);
    else if (options.lanes == 1 || loop.lanes() > 1 || loop.counts())
      continue;
    else if (auto *walking = loop.as<loops::Walking>())
      shapeWalk(plan, depth, *walking, options);
    else
      shapeMerge(plan, depth, options);
  }
}

} // namespace tenuis
