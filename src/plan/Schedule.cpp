#include "plan/Schedule.h"

#include "plan/Costs.h"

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
    steps.push_back({parent, use.encoding[level].isFull() ? Reach::Locate : sparse});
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

std::optional<Plan> scheduleScalar(const std::shared_ptr<const KernelModel> &model,
                                   const Choice &choice) {
  Plan plan{model};
  for (unsigned variable : choice.order)
    plan.loops.push_back({variable});
  for (auto [use, converts] : llvm::zip_equal(model->operands, choice.converts)) {
    OperandPlan &operand = plan.operands.emplace_back(
        converts ? KernelModel::converted(use, encodingFor(use, choice.order)) : use, converts);
    if (use.isEncoded)
      operand.levels = stepsThrough(operand.use, choice.order);
    for (const Subscript &subscript : use.subscripts)
      operand.depth = std::max(operand.depth, depthOf(plan, subscript.variables));
    if (converts) {
      const Encoding &target = operand.use.encoding;
      bool isCounted = use.isWalkable && target.levelRank() == 2 && target[Level(0)].isFull();
      plan.cost += use.entries * (isCounted ? cost::transposition : cost::conversion);
    }
  }
  chooseDrivers(plan);
  if (!chooseAssembly(plan))
    return std::nullopt;
  return plan;
}

/// Moves a vector loop outside the reductions around it, so that a strip of the result stays in
/// registers while they run.
std::optional<Plan> tileInRegisters(const Plan &vectorized, const Choice &choice,
                                    const PlanOptions &options) {
  const KernelModel &model = *vectorized.model;
  unsigned last = choice.order.size() - 1, depth = last;
  if (model.variables[choice.order[last]].reduces || !vectorized.loops[last].drivers.empty())
    return std::nullopt;
  auto leavesResultAlone = [&](unsigned variable) {
    return llvm::none_of(model.result.subscripts,
                         [&](const Subscript &subscript) { return subscript.uses(variable); });
  };
  while (depth > 0 && leavesResultAlone(choice.order[depth - 1]))
    --depth;
  if (depth == last)
    return std::nullopt;
  Choice tiled = choice;
  std::rotate(tiled.order.begin() + depth, tiled.order.end() - 1, tiled.order.end());
  std::optional<Plan> plan = scheduleScalar(vectorized.model, tiled);
  if (!plan || !chooseLanes(*plan, depth, options))
    return std::nullopt;
  plan->cost = vectorized.cost * 0.9;
  return plan;
}

} // namespace

int depthOf(const Plan &plan, uint64_t variables) {
  int depth = static_cast<int>(plan.loops.size()) - 1;
  while (depth >= 0 && !(variables >> plan.loops[depth].variable & 1))
    --depth;
  return depth;
}

double levelSize(const TensorUse &use, Level level) {
  const LevelExpr &expr = use.encoding.map[level];
  auto block = static_cast<double>(expr.block);
  return expr.part == LevelExpr::Part::Offset ? block
                                              : std::ceil(use.sizes[expr.dimension] / block);
}

bool usesVariable(const TensorUse &use, unsigned variable) {
  return llvm::any_of(use.subscripts,
                      [&](const Subscript &subscript) { return subscript.uses(variable); });
}

bool isAdjacent(const TensorUse &use, unsigned variable) {
  std::optional<unsigned> adjacent = use.adjacentDimension;
  if (use.isEncoded && use.encoding[use.encoding.lastLevel()].isFull())
    adjacent = use.encoding.lastLevel();
  auto uses = [&](const Subscript &subscript) { return subscript.uses(variable); };
  return adjacent && use.levelSubscripts[*adjacent].stepsWith(variable) &&
         llvm::count_if(use.levelSubscripts, uses) == 1;
}

bool canAffordTable(const KernelModel &model, double size) {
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

std::optional<Plan> schedule(const std::shared_ptr<const KernelModel> &model, const Choice &choice,
                             const PlanOptions &options) {
  std::optional<Plan> plan = scheduleScalar(model, choice);
  if (!plan)
    return plan;
  if (!plan->loops.empty() && chooseLanes(*plan, plan->loops.size() - 1, options))
    if (std::optional<Plan> tiled = tileInRegisters(*plan, choice, options))
      plan = std::move(tiled);
  if (!plan->loops.empty() && plan->loops.size() > plan->accumulateFrom && model->canRegroup)
    plan->loops.back().foldsApart = plan->loops.back().drivers.empty() &&
                                    plan->variableAt(plan->loops.size() - 1).isUnrolled() &&
                                    !model->decidedBy;
  chooseThreading(*plan, options);
  return plan;
}

} // namespace tenuis
