// Whether a dense product is taken in tiles. Plain loops would wait for their loads, and a tile
// uses each loaded vector for several rows.

#include "plan/Costs.h"
#include "plan/Schedule.h"

namespace tenuis {

bool allowsTiles(const Plan &plan) {
  size_t count = plan.loops.size();
  if (count < 3 || !plan.model->tests.empty() || plan.model->swept)
    return false;
  const LoopPlan &rows = plan.loops[count - 3], &strip = plan.loops[count - 2];
  auto isKeptInRegisters = [&](const ResultPlan &result) {
    return result.accumulateFrom + 1 == count && result.storesOnce &&
           (result.isDense() || result.as<assembly::PassedOn>());
  };
  auto suits = [&](const OperandPlan &operand) {
    const TensorUse &use = operand.use;
    if (use.isEncoded)
      return std::cmp_less(operand.depth + 3, count);
    return !use.uses(rows.variable) || !use.uses(strip.variable) ||
           !use.uses(plan.loops.back().variable);
  };
  return rows.counts() && strip.counts() && strip.lanes() > 1 && plan.loops.back().counts() &&
         llvm::all_of(plan.results, isKeptInRegisters) && llvm::all_of(plan.operands, suits);
}

void chooseTiles(Plan &plan, const PlanOptions &options) {
  size_t count = plan.loops.size();
  if (!allowsTiles(plan) || options.lanes ||
      plan.visitsInside(count) < thresholds.leastCostWorthTuning ||
      plan.variableAt(count - 3).estimate < static_cast<double>(thresholds.rowsInTile) / 8 ||
      plan.variableAt(count - 1).estimate > thresholds.longestPackedStrip)
    return;
  auto &strip = *plan.loops[count - 2].as<loops::Counting>();
  int64_t registers = std::min<int64_t>(strip.lanes / strip.tailLanes, options.vectorRegisters / 8);
  int64_t sums =
      llvm::count_if(plan.results, [&](const ResultPlan &result) { return result.depth == count; });
  // Some registers are left for the strip itself, and for an element of each row.
  int64_t rows =
      std::min<int64_t>((options.vectorRegisters - registers - 2) / (registers * sums), 8);
  if (rows < 2)
    return;
  strip.lanes = registers * strip.tailLanes;
  plan.loops[count - 3].kind =
      loops::Tiling{rows, static_cast<int64_t>(llvm::alignTo(thresholds.rowsInTile, rows))};
  plan.cost *= cost::tiling;
}

} // namespace tenuis
