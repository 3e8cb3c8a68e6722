// Whether threads share the outermost loop, how it is cut, and what keeps their writes apart.

#include "plan/Costs.h"
#include "plan/Estimates.h"
#include "plan/Schedule.h"

namespace tenuis {

namespace {

using Overlap = assembly::InPlace::Overlap;

/// By the entries of the operands whose first level is the outermost loop.
Split splitOf(const Plan &plan, const PlanOptions &options) {
  std::vector<unsigned> operands;
  for (auto [index, operand] : llvm::enumerate(plan.operands))
    if (!operand.levels.empty() && operand.use.levelSubscripts[0].is(plan.loops[0].variable))
      operands.push_back(index);
  if (operands.empty())
    return split::ByCoordinates{};
  if (options.hasLongRows && operands.size() == 1 && canSplitRows(plan, operands.front()))
    return split::WithinRows{operands.front()};
  return split::ByEntries{operands, plan.model->visited.holds([&](unsigned operand) {
                            return !plan.loops[0].isDrivenBy(operand);
                          })};
}

double unitsOfWork(const Plan &plan, const Threads &threads) {
  double units = threads.weighsCoordinates() ? plan.variableAt(0).estimate : 0;
  for (unsigned operand : threads.operands())
    units += plan.operands[operand].use.entries;
  return std::max(1.0, units);
}

bool reducesOutermost(const Plan &plan, const ResultPlan &result) {
  return result.kernel->reduces(plan.loops[0].variable);
}

bool allowsThreads(const Plan &plan, const ResultPlan &result) {
  if (result.as<assembly::InPlace>())
    return !reducesOutermost(plan, result) || result.kernel->canRegroup;
  bool needsWholeRows = result.as<assembly::ThroughWorkspace>() ||
                        result.as<assembly::SortedRows>() || result.as<assembly::Selected>();
  if (!needsWholeRows && !result.as<assembly::Appended>())
    return true;
  const TensorUse &use = result.use();
  return use.levelSubscripts[0].uses(plan.loops[0].variable) &&
         use.encoding.map[Level(0)].part != LevelExpr::Part::Offset &&
         (!needsWholeRows || result.rowLoop() > 0U);
}

bool isWorthThreads(const NestModel &model) {
  double points = 1, ops = 0;
  for (const LoopVariable &variable : model.variables)
    points *= variable.extent == dynamicSize ? INFINITY : variable.estimate;
  for (const KernelModel &kernel : model.kernels)
    ops += kernel.bodyOps;
  return points * ops >= static_cast<double>(thresholds.workPerThread);
}

/// One thread needs chunks only to keep its sorted workspace small, or to notice in good time that
/// its result will not fit.
int64_t costOfLoneChunk(const ResultPlan &result) {
  const auto *collected = result.as<assembly::Collected>();
  if (collected && collected->combining == assembly::Collected::Combining::EachPiece)
    return thresholds.workPerChunk;
  return result.isBuiltInPieces() ? thresholds.workPerLonePiece : INT64_MAX;
}

} // namespace

bool canSplitRows(const Plan &plan, unsigned operand) {
  if (plan.loops.size() < 2 || plan.loops[1].drivers().size() != 1 ||
      !plan.loops[1].isDrivenBy(operand) || !plan.model->visited.needs(operand) ||
      !hasCompressedRows(plan.operands[operand].use.encoding) ||
      plan.operands[operand].use.hasUnsortedRows)
    return false;
  return llvm::all_of(plan.results, [&](const ResultPlan &result) {
    if (result.depth < 2 || !(result.as<assembly::InPlace>() || result.as<assembly::PassedOn>()))
      return false;
    if (reducesOutermost(plan, result))
      return result.accumulateFrom != 1;
    if (result.isDense() && result.accumulateFrom == 1)
      return result.kernel->canRegroup;
    return result.use().isEncoded && !result.kernel->reduces(plan.loops[1].variable);
  });
}

void chooseThreads(Plan &plan, const PlanOptions &options) {
  if (plan.loops.empty() || !options.useThreads || plan.model->hasSideEffects ||
      plan.model->swept || !(options.forceThreads || isWorthThreads(*plan.model)))
    return;
  if (!llvm::all_of(plan.results,
                    [&](const ResultPlan &result) { return allowsThreads(plan, result); })) {
    plan.cost *= cost::poorThreading;
    return;
  }
  Threads &threads = plan.threads.emplace(splitOf(plan, options));
  double units = unitsOfWork(plan, threads);
  threads.costPerUnit = plan.cost / units;
  threads.costPerWorker = options.forceThreads ? 0 : thresholds.workPerThread;

  bool copiesArrays = false;
  for (ResultPlan &result : plan.results) {
    // A first guess that is too high wastes memory, and the next call knows better.
    result.entriesPerUnit = std::min(result.entries / units, 4.0);
    auto *inPlace = result.as<assembly::InPlace>();
    if (inPlace && reducesOutermost(plan, result)) {
      inPlace->overlap = Overlap::Copies;
      inPlace->fillsFirst = ir::KernelOp(result.kernel->op).getStart() != nullptr;
      copiesArrays |= !result.use().subscripts.empty();
    } else if (inPlace && plan.splitsRows() && result.accumulateFrom == 1) {
      inPlace->overlap = Overlap::Carries;
    }
  }
  if (!copiesArrays && !plan.results.front().as<assembly::Counted>())
    threads.chunkCosts = {thresholds.workPerChunk, costOfLoneChunk(plan.results.front())};
  if (const auto *tiling = plan.loops[0].as<loops::Tiling>())
    threads.chunkCosts->shared =
        std::max(threads.chunkCosts->shared,
                 asCount(threads.costPerUnit * static_cast<double>(tiling->rowsInTile)));
  if (copiesArrays || plan.variableAt(0).isUnrolled())
    plan.cost *= cost::poorThreading;
}

} // namespace tenuis
