// How the result is put together, and how threads share that work.

#include "plan/Costs.h"
#include "plan/Schedule.h"

namespace tenuis {

namespace {

/// How many of the result's levels the outermost loops count through in order, and the number of
/// loops that do it for each such prefix.
std::vector<unsigned> loopsForLevels(const Plan &plan) {
  std::vector<unsigned> loops{0};
  auto counters = plan.model->resultCounters();
  if (!counters || !llvm::all_of(plan.model->result.encoding.levelTypes,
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
bool canCount(const Plan &plan) {
  const TensorUse &result = plan.model->result;
  return result.encoding.levelRank() == 2 && plan.loops.size() == 2 &&
         result.encoding[Level(0)].kind == LevelKind::Dense &&
         result.encoding[Level(1)].kind == LevelKind::Compressed &&
         result.levelSubscripts[0].is(plan.loops[1].variable) &&
         result.levelSubscripts[1].is(plan.loops[0].variable) && !plan.model->hasSideEffects;
}

bool chooseSparseAssembly(Plan &plan, double stores) {
  const KernelModel &model = *plan.model;
  const Encoding &encoding = model.result.encoding;
  unsigned rank = encoding.levelRank();
  std::vector<unsigned> loops = loopsForLevels(plan);
  double rowSize = levelSize(model.result, encoding.lastLevel());

  if (loops.size() > rank) {
    plan.assembly = Assembly::Append;
    plan.rowFrom = loops[rank - 1];
    plan.reservesRows = encoding[encoding.lastLevel()].kind == LevelKind::Compressed &&
                        loops[rank] == plan.rowFrom + 1;
    plan.cost += stores * cost::append;
  } else if (canCount(plan)) {
    plan.assembly = Assembly::Counting;
    plan.cost += stores * cost::counting;
  } else if (loops.size() == rank && canAffordTable(model, rowSize)) {
    plan.assembly = Assembly::Workspace;
    plan.rowFrom = loops.back();
    plan.cost += stores * cost::workspaceStore + plan.resultEntries * cost::workspaceDrain +
                 rowSize * cost::adjacentAccess;
  } else if (model.canCollect) {
    plan.assembly = Assembly::Collect;
    plan.combinesPieces = !plan.storesOnce && !plan.variableAt(0).reduces;
    plan.combinesWhole = !plan.storesOnce && !plan.combinesPieces && !model.adds;
    plan.storesOnce = true;
    plan.cost += stores * cost::collect;
  } else {
    return false;
  }
  return true;
}

/// Whether the loops outside the accumulator reach every element that the result has room for.
bool reachesAll(const Plan &plan) {
  const KernelModel &model = *plan.model;
  if (model.filters || !plan.storesOnce)
    return false;
  if (plan.assembly == Assembly::Pattern)
    return true;
  uint64_t seen = 0;
  for (const Subscript &subscript : model.result.subscripts) {
    if (!llvm::is_contained(model.indices, subscript.expr) || (seen & subscript.variables))
      return false;
    seen |= subscript.variables;
  }
  // A point is skipped only for an operand that has met a sparse level by then.
  return model.visited.holds([&](unsigned operand) {
    return llvm::none_of(plan.operands[operand].levels, [&](const LevelStep &step) {
      return step.reach != Reach::Locate && step.depth < static_cast<int>(plan.accumulateFrom);
    });
  });
}

/// Elements that only unrolled loops tell apart stay in registers while the loops around them
/// reduce.
double storesOfBlocks(const Plan &plan, uint64_t subscripting) {
  double block = 1;
  unsigned depth = plan.accumulateFrom;
  for (; depth > 0; --depth) {
    if (!(subscripting >> plan.loops[depth - 1].variable & 1))
      continue;
    if (!plan.variableAt(depth - 1).isUnrolled() || !plan.loops[depth - 1].drivers.empty())
      break;
    block *= plan.variableAt(depth - 1).estimate;
  }
  return block * (depth ? plan.loops[depth - 1].visits : 1);
}

/// Splits by the entries of the operands whose first level is the outermost loop.
void chooseSplit(Plan &plan) {
  for (auto [index, operand] : llvm::enumerate(plan.operands))
    if (!operand.levels.empty() && operand.use.levelSubscripts[0].is(plan.loops[0].variable))
      plan.splitOperands.push_back(index);
  plan.weighsCoordinates =
      plan.splitOperands.empty() || plan.model->visited.holds([&](unsigned operand) {
        return llvm::none_of(plan.loops[0].drivers,
                             [&](Driver driver) { return driver.operand == operand; });
      });
}

double unitsOfWork(const Plan &plan) {
  double units = plan.weighsCoordinates ? plan.variableAt(0).estimate : 0;
  for (unsigned operand : plan.splitOperands)
    units += plan.operands[operand].use.entries;
  return std::max(1.0, units);
}

Threading threadingFor(const Plan &plan) {
  switch (plan.assembly) {
  case Assembly::Dense:
  case Assembly::Pattern:
    if (!plan.variableAt(0).reduces)
      return Threading::Disjoint;
    return plan.model->canRegroup ? Threading::Private : Threading::None;
  case Assembly::Refill:
  case Assembly::Counting:
    return Threading::Disjoint;
  case Assembly::Append:
  case Assembly::Workspace: {
    const TensorUse &result = plan.model->result;
    bool countsFirstLevel = result.levelSubscripts[0].uses(plan.loops[0].variable) &&
                            result.encoding.map[Level(0)].part != LevelExpr::Part::Offset &&
                            (plan.assembly == Assembly::Append || plan.rowFrom > 0);
    return countsFirstLevel ? Threading::Pieces : Threading::None;
  }
  case Assembly::Collect:
    return Threading::Pieces;
  }
  return Threading::None;
}

bool hasCompressedRows(const Encoding &encoding) {
  return encoding.map.isPermutation() && encoding.levelRank() == 2 &&
         encoding[Level(0)].kind == LevelKind::Dense &&
         encoding[Level(1)].kind == LevelKind::Compressed && encoding[Level(1)].unique;
}

bool canSplitRows(const Plan &plan) {
  const KernelModel &model = *plan.model;
  if (plan.splitOperands.size() != 1 || plan.loops.size() < 2 || plan.loops[1].drivers.size() != 1)
    return false;
  unsigned operand = plan.splitOperands.front();
  if (plan.loops[1].drivers.front().operand != operand || !model.visited.needs(operand) ||
      !hasCompressedRows(plan.operands[operand].use.encoding))
    return false;
  if (plan.threading == Threading::Private)
    return plan.accumulateFrom != 1;
  return plan.threading == Threading::Disjoint &&
         (plan.assembly == Assembly::Dense
              ? plan.accumulateFrom == 1 && model.canRegroup
              : plan.assembly == Assembly::Pattern && !plan.variableAt(1).reduces);
}

} // namespace

void chooseRefill(Plan &plan) {
  if (plan.assembly != Assembly::Workspace || !hasCompressedRows(plan.model->result.encoding) ||
      !plan.model->result.levelSubscripts[0].is(plan.loops[0].variable))
    return;
  plan.assembly = Assembly::Refill;
  if (plan.threading == Threading::Pieces)
    plan.threading = Threading::Disjoint;
}

bool chooseAssembly(Plan &plan) {
  const KernelModel &model = *plan.model;
  const TensorUse &result = model.result;
  uint64_t subscripting = 0;
  double elements = 1;
  for (auto [subscript, size] : llvm::zip(result.subscripts, result.sizes)) {
    subscripting |= subscript.variables;
    elements *= size;
  }
  plan.accumulateFrom = depthOf(plan, subscripting) + 1;
  plan.storesOnce = llvm::none_of(llvm::seq(plan.accumulateFrom),
                                  [&](unsigned depth) { return plan.variableAt(depth).reduces; });
  double stores = plan.accumulateFrom ? plan.loops[plan.accumulateFrom - 1].visits : 1;
  double terms = plan.loops.empty() ? 1 : plan.loops.back().visits;
  plan.resultEntries = std::min({stores, terms, elements});

  if (model.patternOperand && !plan.operands[*model.patternOperand].isConverted) {
    plan.assembly = Assembly::Pattern;
    plan.cost += stores * cost::adjacentAccess;
  } else if (model.updatesPattern) {
    return false;
  } else if (result.isEncoded) {
    return chooseSparseAssembly(
        plan, plan.accumulateFrom < plan.loops.size() ? std::min(stores, terms) : stores);
  } else {
    plan.resultEntries = elements;
    const LoopPlan *last = plan.accumulateFrom ? &plan.loops[plan.accumulateFrom - 1] : nullptr;
    bool streams = !last || (last->drivers.empty() && isAdjacent(result, last->variable));
    double access =
        elements <= thresholds.cachedElements ? cost::cachedAccess : cost::distantAccess;
    stores = std::min(stores, storesOfBlocks(plan, subscripting));
    plan.cost += stores * (streams ? cost::adjacentAccess : access) * (plan.storesOnce ? 1 : 2);
  }
  plan.storesAll = reachesAll(plan);
  return true;
}

void chooseThreading(Plan &plan, const PlanOptions &options) {
  const KernelModel &model = *plan.model;
  if (plan.loops.empty())
    return;
  chooseSplit(plan);
  if (!options.useThreads || model.hasSideEffects)
    return;

  double points = 1;
  for (const LoopVariable &variable : model.variables)
    points *= variable.extent == dynamicSize ? INFINITY : variable.estimate;
  if (points * model.bodyOps < thresholds.workPerThread && !options.forceThreads)
    return;
  plan.threading = threadingFor(plan);
  plan.splitsRows = options.hasLongRows && canSplitRows(plan);
  plan.weighsCoordinates |= plan.splitsRows;
  plan.costPerUnit = plan.cost / unitsOfWork(plan);
  plan.resultEntriesPerUnit = plan.resultEntries / unitsOfWork(plan);
  plan.workPerThread = options.forceThreads ? 0 : thresholds.workPerThread;
  if (plan.threading == Threading::None || plan.variableAt(0).isUnrolled() ||
      (plan.threading == Threading::Private && !model.result.subscripts.empty()))
    plan.cost *= cost::poorThreading;
}

} // namespace tenuis
