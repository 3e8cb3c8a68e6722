// What each loop over stored entries fetches ahead.

#include "plan/Schedule.h"

namespace tenuis {

namespace {

/// More of one row than this would crowd the first-level cache.
constexpr int64_t mostElements = 128;

double elementsOf(const TensorUse &use) {
  double elements = 1;
  for (double size : use.sizes)
    elements *= size;
  return elements;
}

/// How many adjacent elements of a dense operand one step of the loop reads.
int64_t runLength(const Plan &plan, unsigned depth, const TensorUse &use) {
  for (auto [own, loop] : llvm::enumerate(plan.loops)) {
    if (own == depth || !loop.drivers.empty() || !isAdjacent(use, loop.variable))
      continue;
    const LoopVariable &variable = plan.variableAt(own);
    double extent = variable.extent == dynamicSize ? variable.estimate / 2 : variable.estimate;
    auto most =
        static_cast<double>(std::min(own < depth ? loop.lanes : mostElements, mostElements));
    return static_cast<int64_t>(std::clamp(extent, 1.0, most));
  }
  return 1;
}

/// Whether the loops pass through a large operand's entries in about the order of their storage.
bool isStreamed(const Plan &plan, unsigned depth, Driver driver) {
  const OperandPlan &operand = plan.operands[driver.operand];
  const Encoding &encoding = operand.use.encoding;
  double block = 1;
  for (Level level : Level::range(driver.level + 1, encoding.levelRank())) {
    if (!encoding[level].isFull() || encoding.map[level].part != LevelExpr::Part::Offset)
      return false;
    block *= levelSize(operand.use, level);
  }
  auto keepsOrder = [&](const LoopPlan &outer) {
    return outer.drivers.empty() || usesVariable(operand.use, outer.variable);
  };
  return block <= mostElements && operand.use.entries > thresholds.prefetchedEntries &&
         llvm::all_of(llvm::ArrayRef(plan.loops).take_front(depth), keepsOrder) &&
         operand.use.levelSubscripts[0].uses(plan.loops[0].variable);
}

void choosePicks(Plan &plan, unsigned depth) {
  LoopPlan &loop = plan.loops[depth];
  const TensorUse &result = plan.model->result;
  if (plan.assembly == Assembly::Counting)
    loop.prefetchesResult = depth == 1 && plan.resultEntries > thresholds.prefetchedEntries;
  else
    loop.prefetchesResult = !result.isEncoded && usesVariable(result, loop.variable) &&
                            elementsOf(result) > thresholds.prefetchedElements;
  for (auto [index, operand] : llvm::enumerate(plan.operands)) {
    const TensorUse &use = operand.use;
    if (!use.isEncoded && usesVariable(use, loop.variable) &&
        elementsOf(use) > thresholds.prefetchedElements)
      loop.prefetched.push_back({static_cast<unsigned>(index), runLength(plan, depth, use)});
    if (operand.levels.size() == 2 && use.entries > thresholds.prefetchedEntries &&
        use.encoding[Level(0)].kind == LevelKind::Dense &&
        use.encoding[Level(1)].kind == LevelKind::Compressed &&
        use.levelSubscripts[0].is(loop.variable))
      loop.prefetched.push_back({static_cast<unsigned>(index)});
  }
}

} // namespace

void choosePrefetches(Plan &plan) {
  for (auto [depth, loop] : llvm::enumerate(plan.loops)) {
    if (loop.drivers.empty())
      continue;
    loop.prefetchesStreams = llvm::all_of(loop.drivers, [&, depth = depth](Driver driver) {
      return isStreamed(plan, depth, driver);
    });
    Driver driver = loop.drivers.front();
    const TensorUse &use = plan.operands[driver.operand].use;
    // The gaps of a loose level hold coordinates that may be out of range.
    if (loop.drivers.size() == 1 && use.levelSubscripts[driver.level].is(loop.variable) &&
        llvm::none_of(use.encoding.levelTypes, [](const LevelType &type) {
          return type.kind == LevelKind::LooseCompressed;
        }))
      choosePicks(plan, depth);
  }
}

} // namespace tenuis
