// What each loop over stored entries fetches ahead.

#include "plan/Schedule.h"

namespace tenuis {

namespace {

/// More of one row than this would crowd the first-level cache.
constexpr int64_t mostElements = 128;

/// How many adjacent elements of a dense operand one step of the loop reads.
int64_t runLength(const Plan &plan, unsigned depth, const TensorUse &use) {
  for (auto [own, loop] : llvm::enumerate(plan.loops)) {
    if (own == depth || !loop.counts() || !use.isAdjacent(loop.variable))
      continue;
    const LoopVariable &variable = plan.variableAt(own);
    double extent = variable.extent == dynamicSize ? variable.estimate / 2 : variable.estimate;
    auto most =
        static_cast<double>(std::min(own < depth ? loop.lanes() : mostElements, mostElements));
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
    block *= operand.use.levelSize(level);
  }
  auto keepsOrder = [&](const LoopPlan &outer) {
    return outer.counts() || operand.use.uses(outer.variable);
  };
  return block <= mostElements && operand.use.entries > thresholds.prefetchedEntries &&
         llvm::all_of(llvm::ArrayRef(plan.loops).take_front(depth), keepsOrder) &&
         operand.use.levelSubscripts[0].uses(plan.loops[0].variable);
}

/// A walk picks by its coordinates, and a counting loop by the elements that it gathers.
void choosePicks(const Plan &plan, unsigned depth, Prefetches &prefetches) {
  constexpr int64_t rowsAhead = 6, mostStepsAhead = 24, elementsAhead = 1024;
  unsigned variable = plan.loops[depth].variable;
  bool counts = plan.loops[depth].counts();
  auto isGathered = [&](const Subscript &subscript) {
    return (subscript.gatheredBy >> variable & 1) &&
           std::cmp_equal(plan.depthOf(subscript.variables), depth);
  };
  // An element whose subscripts inner loops have yet to give may not exist.
  auto canLookAhead = [&](const Subscript &subscript) {
    return std::cmp_less_equal(plan.depthOf(subscript.gatheredBy), depth);
  };
  auto isLargeArray = [&](const TensorUse &use) {
    return !use.isEncoded && !use.isGuarded && llvm::all_of(use.subscripts, canLookAhead) &&
           (counts ? llvm::any_of(use.subscripts, isGathered) : use.uses(variable)) &&
           use.elements() > thresholds.prefetchedElements;
  };
  for (auto [number, result] : llvm::enumerate(plan.results))
    if (result.as<assembly::Counted>()
            ? !counts && depth == 1 && result.entries > thresholds.cachedElements
            : result.isDense() && isLargeArray(result.use()))
      prefetches.results.push_back(number);
  for (auto [index, operand] : llvm::enumerate(plan.operands)) {
    const TensorUse &use = operand.use;
    if (isLargeArray(use)) {
      int64_t elements = runLength(plan, depth, use);
      prefetches.operands.push_back(
          {static_cast<unsigned>(index),
           std::clamp<int64_t>(elementsAhead / elements, 2, mostStepsAhead), elements});
    }
    if (use.encoding.hasRowStarts() && use.entries > thresholds.prefetchedEntries &&
        (counts ? isGathered(use.levelSubscripts[0]) && !use.isGuarded
                : use.levelSubscripts[0].is(variable)))
      prefetches.operands.push_back({static_cast<unsigned>(index), rowsAhead});
  }
}

Prefetches prefetchesOf(const Plan &plan, unsigned depth, Driver driver) {
  Prefetches prefetches{.stream = isStreamed(plan, depth, driver)};
  const TensorUse &use = plan.operands[driver.operand].use;
  if (use.levelSubscripts[driver.level].is(plan.loops[depth].variable) &&
      !use.encoding.mayHaveGaps() && use.encoding[driver.level].listsCoordinates())
    choosePicks(plan, depth, prefetches);
  return prefetches;
}

} // namespace

void choosePrefetches(Plan &plan) {
  for (unsigned depth = 0; depth < plan.loops.size(); ++depth) {
    LoopPlan &loop = plan.loops[depth];
    if (auto *counting = loop.as<loops::Counting>(); counting && counting->lanes == 1)
      choosePicks(plan, depth, counting->prefetches);
    else if (auto *walking = loop.as<loops::Walking>())
      walking->prefetches = prefetchesOf(plan, depth, walking->driver);
    else if (auto *sifting = loop.as<loops::Sifting>())
      sifting->prefetches = prefetchesOf(plan, depth, sifting->driver);
    else if (auto *uniting = loop.as<loops::Uniting>())
      uniting->prefetchesStreams = llvm::all_of(
          uniting->drivers, [&](Driver driver) { return isStreamed(plan, depth, driver); });
  }
}

} // namespace tenuis
