// How each result is put together.

#include "plan/Costs.h"
#include "plan/Schedule.h"

namespace tenuis {

namespace {

/// How many of the result's levels the outermost loops count through in order, and the number of
/// loops that do it for each such prefix.
std::vector<unsigned> loopsForLevels(const Plan &plan, const KernelModel &kernel) {
  std::vector<unsigned> loops{0};
  auto counters = kernel.resultCounters();
  if (!counters || !llvm::all_of(kernel.result.encoding.levelTypes,
                                 [](const LevelType &type) { return type.canAppend(); }))
    return {};
  for (const std::vector<unsigned> &level : *counters) {
    unsigned depth = loops.back();
    for (unsigned variable : level)
      if (plan.loops[depth++].variable != variable)
        return loops;
    loops.push_back(depth);
  }
  return loops;
}

/// A matrix whose rows are filled out of order, but each in order.
bool canCount(const Plan &plan, const TensorUse &result) {
  return result.encoding.hasRowStarts() && plan.loops.size() == 2 &&
         result.levelSubscripts[0].is(plan.loops[1].variable) &&
         result.levelSubscripts[1].is(plan.loops[0].variable) && !plan.model->hasSideEffects;
}

assembly::Collected collecting(const Plan &plan, const ResultPlan &result) {
  using enum assembly::Collected::Combining;
  const TensorUse &use = result.use();
  assembly::Collected collected{Encoding::entryList(use.subscripts.size()), Runtime};
  if (use.encoding.map.isPermutation())
    collected.list.map = use.encoding.map;
  if (use.sizesAreBounds && *llvm::max_element(use.sizes) <= 0x1p31)
    collected.list.coordinateWidth = 32;
  if (!result.storesOnce && !result.kernel->reduces(plan.loops[0].variable))
    collected.combining = EachPiece;
  else if (!result.storesOnce && !result.kernel->adds)
    collected.combining = WholeList;
  return collected;
}

/// The cost, or none if there is no way.
std::optional<double> chooseSparseAssembly(const Plan &plan, ResultPlan &result, double stores) {
  const TensorUse &use = result.use();
  unsigned rank = use.encoding.levelRank();
  Level last = use.encoding.lastLevel();
  std::vector<unsigned> loops = loopsForLevels(plan, *result.kernel);
  double rowSize = use.levelSize(last);
  // Ahead of time, a bound promises no more than that the size fits 32 bits.
  result.checksCoordinates =
      use.encoding.coordinateWidth < 32 || !use.sizesAreBounds || rowSize > 0x1p32;

  if (loops.size() > rank) {
    auto &appended = result.assembly.emplace<assembly::Appended>();
    if (use.encoding[last].canAppendRows() && loops[rank] == loops[rank - 1] + 1)
      appended.reservesRowsAt = loops[rank - 1];
    return stores * cost::append;
  }
  if (canCount(plan, use)) {
    result.assembly = assembly::Counted{};
    return stores * cost::counting;
  }
  if (loops.size() == rank && ir::KernelOp(result.kernel->op).getDistinct() &&
      use.encoding[last].canAppendRows() && canAffordTable(*plan.model, rowSize)) {
    result.assembly = assembly::SortedRows{loops.back()};
    return stores * (cost::append + cost::workspaceStore);
  }
  if (loops.size() == rank && canAffordTable(*plan.model, rowSize)) {
    result.assembly = assembly::ThroughWorkspace{loops.back()};
    return stores * cost::workspaceStore + result.entries * cost::workspaceDrain +
           rowSize * cost::adjacentAccess;
  }
  if (!result.kernel->canCollect)
    return std::nullopt;
  result.assembly = collecting(plan, result);
  result.storesOnce = true;
  return stores * cost::collect;
}

/// Whether the loops outside the accumulator reach every element that the result has room for.
bool reachesAll(const Plan &plan, const ResultPlan &result) {
  if (result.filters || !result.storesOnce)
    return false;
  if (result.use().isEncoded)
    return true;
  uint64_t seen = 0;
  for (const Subscript &subscript : result.use().subscripts) {
    if (!llvm::is_contained(result.kernel->indices, subscript.expr) || (seen & subscript.variables))
      return false;
    seen |= subscript.variables;
  }
  return plan.skipsNothing(result.accumulateFrom);
}

/// The cost, or none unless the loops finish one row after another.
std::optional<double> chooseSelection(const Plan &plan, ResultPlan &result, double stores) {
  using enum assembly::Selected::Row;
  constexpr double typicalCount = 10;
  const TensorUse &use = result.use();
  unsigned rank = use.encoding.levelRank();
  std::vector<unsigned> loops = loopsForLevels(plan, *result.kernel);
  bool takesAll = plan.model->selection->takesAll;
  double rowSize = use.levelSize(use.encoding.lastLevel());
  if (loops.size() < rank || (takesAll && !plan.skipsNothing(loops[rank - 1])))
    return std::nullopt;
  auto &selected = result.assembly.emplace<assembly::Selected>(Nowhere, loops[rank - 1]);
  double rows = plan.visitsInside(selected.rowFrom);
  result.entries = rows * std::min(rowSize, typicalCount);
  if (!use.isEncoded) {
    selected = {DenseBuffer, selected.rowFrom, !reachesAll(plan, result)};
    return stores * cost::adjacentAccess * (result.storesOnce ? 1 : 2);
  }
  if (loops.size() > rank && !takesAll)
    return stores * cost::append;
  if (!takesAll && !canAffordTable(*plan.model, rowSize))
    return std::nullopt;
  selected.row = Workspace;
  return stores * (cost::workspaceStore + cost::append) + rowSize * cost::adjacentAccess;
}

/// Elements that only unrolled loops tell apart stay in registers while the loops around them
/// reduce.
double storesOfBlocks(const Plan &plan, const ResultPlan &result) {
  double block = 1;
  unsigned depth = result.accumulateFrom;
  for (; depth > 0; --depth) {
    if (!result.use().uses(plan.loops[depth - 1].variable))
      continue;
    if (!plan.variableAt(depth - 1).isUnrolled() || !plan.loops[depth - 1].counts())
      break;
    block *= plan.variableAt(depth - 1).estimate;
  }
  return block * plan.visitsInside(depth);
}

double costOfDenseStores(const Plan &plan, const ResultPlan &result, double stores) {
  const LoopPlan *last = result.accumulateFrom ? &plan.loops[result.accumulateFrom - 1] : nullptr;
  bool streams = !last || (last->counts() && result.use().isAdjacent(last->variable));
  // Misses of the cache at one subscript of several results are waited for together.
  bool missesFirst = &result == &plan.results.front() ||
                     result.use().variables() != plan.results.front().use().variables();
  double access = missesFirst && result.use().elements() > thresholds.cachedElements
                      ? cost::distantAccess
                      : cost::cachedAccess;
  return std::min(stores, storesOfBlocks(plan, result)) *
         (streams ? cost::adjacentAccess : access) * (result.storesOnce ? 1 : 2);
}

} // namespace

void chooseRefill(Plan &plan) {
  ResultPlan &result = plan.results.front();
  if (auto *inPlace = result.as<assembly::InPlace>())
    inPlace->mayBeOutput = inPlace->patternOperand.has_value();
  if (!result.as<assembly::ThroughWorkspace>() || !hasCompressedRows(result.use().encoding) ||
      !result.use().levelSubscripts[0].is(plan.loops[0].variable))
    return;
  result.assembly = assembly::Refilled{};
  if (plan.threads)
    plan.threads->chunkCosts = {thresholds.workPerChunk, INT64_MAX};
}

bool chooseAssembly(Plan &plan, ResultPlan &result) {
  const KernelModel &kernel = *result.kernel;
  const TensorUse &use = kernel.result;
  result.accumulateFrom = plan.depthOf(use.variables()) + 1;
  result.storesOnce = llvm::none_of(llvm::seq(result.accumulateFrom), [&](unsigned depth) {
    return kernel.reduces(plan.loops[depth].variable);
  });
  double stores = plan.visitsInside(result.accumulateFrom), terms = plan.visitsInside(result.depth);
  result.entries = use.isEncoded ? std::min({stores, terms, use.elements()}) : use.elements();

  std::optional<double> price = 0;
  if (plan.model->selection) {
    price = chooseSelection(plan, result, std::min(stores, terms));
  } else if (use.isEncoded &&
             (!kernel.patternOperand || plan.operands[*kernel.patternOperand].isConverted)) {
    if (kernel.updatesPattern || plan.results.size() > 1)
      return false;
    price = chooseSparseAssembly(plan, result, std::min(stores, terms));
  } else if (kernel.isKept) {
    bool hasStart = ir::KernelOp(kernel.op).getStart() != nullptr;
    result.assembly =
        assembly::InPlace{kernel.patternOperand, hasStart && !reachesAll(plan, result)};
    price = use.isEncoded ? stores * cost::adjacentAccess : costOfDenseStores(plan, result, stores);
  } else {
    result.assembly = assembly::PassedOn{};
  }
  if (price && plan.model->isInnermost(kernel))
    plan.cost += *price;
  return price.has_value();
}

} // namespace tenuis
