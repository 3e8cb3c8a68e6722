#include "plan/Schedule.h"

#include "plan/Costs.h"

#include <bit>

namespace tenuis {

namespace {

int depthIn(llvm::ArrayRef<unsigned> order, uint64_t variables) {
  int depth = static_cast<int>(order.size()) - 1;
  while (depth >= 0 && !(variables >> order[depth] & 1))
    --depth;
  return depth;
}

/// A level is walked by the last loop that its subscript uses, if its parent is known by then.
std::vector<LevelStep> stepsThrough(const TensorUse &use, llvm::ArrayRef<unsigned> order) {
  std::vector<LevelStep> steps;
  int parent = -1;
  for (Level level : use.encoding.levels()) {
    const Subscript &subscript = use.levelSubscripts[level];
    int own = depthIn(order, subscript.variables);
    bool canWalk = own > parent && subscript.stepsWith(order[own]);
    parent = std::max(parent, own);
    Reach sparse = canWalk ? Reach::Iterate : Reach::Search;
    Reach full = use.isGuarded && !llvm::isa<mlir::AffineDimExpr>(subscript.expr) ? Reach::Search
                                                                                  : Reach::Locate;
    steps.push_back({parent, use.encoding[level].isFull() ? full : sparse});
  }
  return steps;
}

/// Compressed levels in the order in which the loops reach the dimensions.
Encoding encodingFor(const TensorUse &use, llvm::ArrayRef<unsigned> order) {
  auto dimensions = llvm::to_vector(llvm::seq<unsigned>(use.subscripts.size()));
  std::ranges::sort(dimensions, {}, [&](unsigned dimension) {
    return std::pair(depthIn(order, use.subscripts[dimension].variables), dimension);
  });
  bool denseTop = dimensions.size() > 1 && use.sizes[dimensions.front()] <= 8 * use.entries;
  Encoding encoding = Encoding::compressed(DimLevelMap::permutation(dimensions), denseTop);
  if (use.encoding.positionWidth == 32 && use.encoding.batchRank() == 0)
    encoding.positionWidth = 32;
  if (use.encoding.map.isPermutation() && use.encoding.coordinateWidth == 32 &&
      use.sizesAreBounds && *llvm::max_element(use.sizes) <= 0x1p32)
    encoding.coordinateWidth = 32;
  return encoding;
}

/// For each entry. Counting into many rows misses the cache, as any scattered store does.
double costOfConverting(const TensorUse &from, const TensorUse &to) {
  if (!from.isWalkable || to.encoding.levelRank() != 2 || !to.encoding[Level(0)].isFull())
    return cost::conversion;
  bool isCached = to.levelSize(Level(0)) <= thresholds.cachedElements;
  return cost::transposition + (isCached ? 0 : 2 * cost::distantAccess);
}

/// A test that every visited point must pass is made in the first loop that knows its variables.
void placeTests(Plan &plan) {
  for (const PointTest &test : plan.model->tests) {
    int depth = plan.depthOf(test.variables);
    if (depth < 0 || !plan.model->visited.needs(test.value))
      continue;
    LoopPlan &loop = plan.loops[depth];
    if (test.limited >> loop.variable & 1)
      loop.limits.push_back(&test);
    else if (&loop != &plan.loops.back())
      loop.gates.push_back(&test);
  }
}

/// A term that fails a test is the kernel's fill, which does a dense result no harm.
bool mustFilter(const Plan &plan, const KernelModel &kernel) {
  auto isOpen = [&](mlir::Value test) { return !plan.hasPassed(test, plan.loops.size()); };
  return kernel.filters || ((kernel.result.isEncoded || ir::KernelOp(kernel.op).getCondition()) &&
                            llvm::any_of(kernel.visited.tests(), isOpen));
}

std::optional<Plan> scheduleScalar(const std::shared_ptr<const NestModel> &model,
                                   const Choice &choice) {
  Plan plan{model};
  for (unsigned variable : choice.order)
    plan.loops.push_back({variable});
  for (auto [number, use, isChosen] : llvm::enumerate(model->operands, choice.converts)) {
    // A conversion to its own encoding would be the operand itself, and must not be freed.
    bool converts = isChosen && !(use.isWalkable && use.encoding == encodingFor(use, choice.order));
    OperandPlan &operand = plan.operands.emplace_back(
        converts ? use.converted(encodingFor(use, choice.order)) : use, converts);
    if (operand.use.hasUnsortedRows)
      operand.use = use.asIfSorted();
    if (use.isEncoded)
      operand.levels = stepsThrough(operand.use, choice.order);
    operand.depth = plan.depthOf(use.variables());
    if (converts)
      plan.cost += model->inputCount(number) * use.entries * costOfConverting(use, operand.use);
  }
  placeTests(plan);
  chooseDrivers(plan);
  for (const KernelModel &kernel : model->kernels)
    plan.results.push_back({.kernel = &kernel,
                            .depth = static_cast<unsigned>(std::popcount(kernel.variables)),
                            .filters = mustFilter(plan, kernel)});
  for (ResultPlan &result : plan.results)
    if (!chooseAssembly(plan, result))
      return std::nullopt;
  for (auto [number, operand] : llvm::enumerate(plan.operands))
    if (operand.use.hasUnsortedRows && !needsNoOrder(plan, number))
      return std::nullopt;
  return plan;
}

/// Moves a vector loop outside the reductions around it, so that a strip of the result stays in
/// registers while they run.
std::optional<Plan> tileInRegisters(const Plan &vectorized, const Choice &choice,
                                    const PlanOptions &options) {
  const NestModel &model = *vectorized.model;
  unsigned last = choice.order.size() - 1, depth = last;
  auto innermost = llvm::make_filter_range(
      model.kernels, [&](const KernelModel &kernel) { return model.isInnermost(kernel); });
  auto reducesLast = [&](const KernelModel &kernel) { return kernel.reduces(choice.order[last]); };
  if (llvm::any_of(innermost, reducesLast) || !vectorized.loops[last].counts())
    return std::nullopt;
  while (depth > 0 && llvm::none_of(innermost, [&](const KernelModel &kernel) {
           return kernel.result.uses(choice.order[depth - 1]);
         }))
    --depth;
  if (depth == last)
    return std::nullopt;
  Choice tiled = choice;
  std::rotate(tiled.order.begin() + depth, tiled.order.end() - 1, tiled.order.end());
  std::optional<Plan> plan = scheduleScalar(vectorized.model, tiled);
  if (!plan || !obstacleToSharing(*plan).empty() || !chooseLanes(*plan, depth, options))
    return std::nullopt;
  plan->cost = vectorized.cost * 0.9;
  return plan;
}

/// The cost of a kernel that follows the inner loops: its ops, and what only it reads and writes.
double costOfFollower(const Plan &plan, const ResultPlan &result) {
  const KernelModel &kernel = *result.kernel;
  const LoopPlan &loop = plan.loops[result.depth - 1];
  auto access = [&](const TensorUse &use) {
    if (!use.uses(loop.variable))
      return 0.0;
    return use.isAdjacent(loop.variable) ? cost::adjacentAccess : cost::distantAccess;
  };
  double each = kernel.bodyOps * cost::scalarOp / static_cast<double>(loop.lanes());
  each += kernel.isKept ? access(kernel.result) : 0;
  for (const Read &read : kernel.reads)
    if (!read.isPassedOn && read.operand && !plan.model->isReadInnermost(*read.operand))
      each += access(plan.operands[*read.operand].use);
  return loop.visits * each;
}

} // namespace

llvm::StringRef obstacleToSharing(const Plan &plan) {
  const NestModel &model = *plan.model;
  const ResultPlan *inMemory = nullptr;
  for (const ResultPlan &result : plan.results) {
    const KernelModel &kernel = *result.kernel;
    if (!std::cmp_equal(plan.depthOf(kernel.variables) + 1, result.depth))
      return "a kernel's loops are the outermost ones";
    if (kernel.visited != model.visited &&
        !(kernel.visited.isEverywhere() && plan.skipsNothing(result.depth)))
      return "the loops visit each kernel's points, and no others";
    for (const Read &read : kernel.reads)
      if (read.isPassedOn && !(plan.results[read.number].storesOnce &&
                               plan.results[read.number].accumulateFrom == result.depth))
        return "an element is passed on in the loop that finishes it";
    if (result.storesOnce)
      continue;
    if (inMemory && inMemory->use().variables() != result.use().variables())
      return "the sums in memory have the same subscripts";
    inMemory = &result;
  }
  return {};
}

bool canAffordTable(const NestModel &model, double size) {
  double stored = 0;
  for (const TensorUse &use : model.operands)
    stored += use.entries + (use.isEncoded && use.encoding[Level(0)].isFull() ? use.sizes[0] : 0);
  return size <= thresholds.affordableSlots + thresholds.affordableSlotsPerEntry * stored;
}

bool disagrees(const TensorUse &use, llvm::ArrayRef<unsigned> order) {
  if (!use.isEncoded || use.encoding.isAllDense())
    return false;
  int parent = -1;
  for (auto [type, subscript] : llvm::zip(use.encoding.levelTypes, use.levelSubscripts)) {
    int own = depthIn(order, subscript.variables);
    if (!type.isFull() && (own < parent || !subscript.unitVariables))
      return true;
    parent = std::max(parent, own);
  }
  return false;
}

std::optional<Plan> schedule(const std::shared_ptr<const NestModel> &model, const Choice &choice,
                             const PlanOptions &options) {
  std::optional<Plan> plan = scheduleScalar(model, choice);
  if (!plan)
    return plan;
  if (!plan->loops.empty() && chooseLanes(*plan, plan->loops.size() - 1, options))
    if (std::optional<Plan> tiled = tileInRegisters(*plan, choice, options))
      plan = std::move(tiled);
  if (!obstacleToSharing(*plan).empty())
    return std::nullopt;
  chooseTiles(*plan, options);
  for (const ResultPlan &result : plan->results)
    if (result.depth < plan->loops.size())
      plan->cost += costOfFollower(*plan, result);
  chooseThreads(*plan, options);
  return plan;
}

} // namespace tenuis
