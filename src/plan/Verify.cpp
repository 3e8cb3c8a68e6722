// The rules that tie a plan's choices to each other. The emitter relies on every one of them.

#include "format/Fail.h"
#include "plan/Schedule.h"

#include <bit>

namespace tenuis {

namespace {

void require(bool holds, std::string_view rule) {
  if (!holds)
    fail(Error::Kind::Internal, "the plan breaks a rule: ", rule);
}

void verifyOperands(const Plan &plan) {
  require(plan.operands.size() == plan.model->operands.size(), "each operand has a plan");
  for (auto [index, operand] : llvm::enumerate(plan.operands)) {
    const TensorUse &use = operand.use;
    require(use.isWalkable, "an operand that loops cannot walk is converted");
    require(!use.hasUnsortedRows ||
                (mayStayUnsorted(*plan.model, index) && needsNoOrder(plan, index)),
            "unsorted rows are only walked, and their terms add up");
    require(operand.levels.size() == (use.isEncoded ? use.encoding.levelRank() : 0),
            "each level has a step");
    require(operand.depth == plan.depthOf(use.variables()),
            "an element is loaded once its subscripts are known");
    int parent = -1;
    for (auto [number, step] : llvm::enumerate(operand.levels)) {
      Level level(number);
      require(step.depth >= std::max(parent, plan.depthOf(use.levelSubscripts[level].variables)),
              "a level is reached after its parent and its subscript");
      require((step.reach == Reach::Locate) == use.encoding[level].isFull() ||
                  (use.isGuarded && step.reach == Reach::Search),
              "full levels are located, and no others");
      require(step.reach != Reach::Scatter || (use.encoding[level].unique && step.depth > parent),
              "a table holds distinct coordinates, and is written in an outer loop");
      auto isThisLevel = [&, index = index](Driver driver) {
        return driver.operand == index && driver.level == level;
      };
      require(
          step.reach != Reach::Iterate ||
              (step.depth > parent && llvm::any_of(plan.loops[step.depth].drivers(), isThisLevel)),
          "a level that is iterated drives its loop");
      parent = step.depth;
    }
  }
}

void verifyLoop(const Plan &plan, unsigned depth) {
  const LoopPlan &loop = plan.loops[depth];
  const Formula &visited = plan.model->visited;
  for (Driver driver : loop.drivers()) {
    const OperandPlan &operand = plan.operands[driver.operand];
    const LevelStep &step = operand.levels[driver.level];
    require(step.reach == Reach::Iterate && std::cmp_equal(step.depth, depth) &&
                operand.use.levelSubscripts[driver.level].stepsWith(loop.variable),
            "a driver steps with its loop");
    bool isUnique = operand.use.encoding[driver.level].unique;
    require(!loop.prefetches() || (isUnique && visited.needs(driver.operand)),
            "a walk has distinct coordinates, and misses no point");
    require(!loop.as<loops::Uniting>() || isUnique, "a union has distinct coordinates");
  }
  for (const PointTest *test : llvm::concat<const PointTest *const>(loop.limits, loop.gates))
    require(visited.needs(test->value) && std::cmp_equal(plan.depthOf(test->variables), depth),
            "a loop skips only what fails a needed test, once its variables are known");
  for (const PointTest *test : loop.limits)
    require(test->limited >> loop.variable & 1, "a limit can be solved for its loop's variable");
  require(llvm::isPowerOf2_64(loop.lanes()), "lanes are a power of two");
  require(loop.gates.empty() || loop.lanes() == 1, "lanes pass no gate");
  require(loop.counts() || !loop.drivers().empty(), "a loop that does not count has a driver");
  require(!loop.as<loops::Uniting>() ||
              !visited.holds([&](unsigned operand) { return !loop.isDrivenBy(operand); }),
          "a union misses no point");
  if (const auto *walking = loop.as<loops::Walking>())
    require(walking->lanes > 1 ? walking->copies == 1 : !walking->masksTail,
            "a walk has lanes or copies, and masks only lanes");
  if (const auto *merging = loop.as<loops::Merging>())
    require(!merging->overwrites || mayOverwrite(plan, depth),
            "only an element that takes no account of its old value is written twice");
  require(!loop.as<loops::Tiling>() || (depth + 3 == plan.loops.size() && allowsTiles(plan)),
          "tiles are of a dense product in the three innermost loops");
  require(!loop.sumBlocks || loop.hasKnownLength(), "a sum in blocks knows its length");

  for (const ResultPlan &result : plan.results) {
    const auto *counting = loop.as<loops::Counting>();
    if (result.accumulatesIn(depth) && (loop.lanes() > 1 || (counting && counting->foldsApart)))
      require(result.kernel->canRegroup, "only a sum that may be regrouped is folded in parts");
    if (loop.lanes() > 1 && depth < result.depth)
      require(result.kernel->laneBits && depth + 1 >= result.accumulateFrom &&
                  (depth >= result.accumulateFrom || !result.kernel->reduces(loop.variable)),
              "lanes hold parts of one element, or else different elements");
  }
}

void verifyResult(const Plan &plan, const ResultPlan &result) {
  const KernelModel &kernel = *result.kernel;
  require(std::cmp_equal(result.accumulateFrom, plan.depthOf(result.use().variables()) + 1) &&
              result.accumulateFrom <= result.depth,
          "an element is in a register from where its subscripts are known");
  const auto *inPlace = result.as<assembly::InPlace>();
  require(!kernel.isKept == (result.as<assembly::PassedOn>() != nullptr),
          "a result is stored if anything outside the nest reads it");
  require(plan.model->selection.has_value() == (result.as<assembly::Selected>() != nullptr),
          "rows are selected from where the nest asks for it");
  require(inPlace || !kernel.isKept ||
              ((result.use().isEncoded || plan.model->selection) && plan.results.size() == 1),
          "only a sparse result that is alone is built entry by entry");
  require(!result.as<assembly::Appended>() || result.storesOnce, "an entry is appended once");
  require(result.sum.counting == RegisterSum::Counting::None || kernel.roundedSumBits,
          "only a rounded sum is compensated");
  if (!inPlace)
    return;
  require(result.use().isEncoded == inPlace->patternOperand.has_value() &&
              !(inPlace->patternOperand && plan.operands[*inPlace->patternOperand].isConverted),
          "a sparse result in place has the pattern of an operand as it is stored");

  using enum assembly::InPlace::Overlap;
  auto needed = None;
  if (plan.threads && kernel.reduces(plan.loops[0].variable))
    needed = Copies;
  else if (plan.splitsRows() && kernel.reduces(plan.loops[1].variable))
    needed = Carries;
  require(inPlace->overlap == needed && (needed == None || kernel.canRegroup),
          "chunks that reach one element have copies or carries, which may be regrouped");
  require(needed != Copies || inPlace->fillsFirst || !ir::KernelOp(kernel.op).getStart(),
          "a result with copies is filled first");
}

void verifyThreads(const Plan &plan, const Threads &threads) {
  require(!plan.loops.empty() && !plan.model->hasSideEffects, "threads share a pure loop");
  for (unsigned operand : threads.operands()) {
    const TensorUse &use = plan.operands[operand].use;
    require(use.isEncoded && use.levelSubscripts[0].is(plan.loops[0].variable),
            "entries are counted along the outermost loop");
  }
  require(threads.weighsCoordinates() || !plan.skipsNothing(1),
          "a loop that visits every coordinate is split by them too");
  require(!plan.splitsRows() || canSplitRows(plan, threads.operands().front()),
          "rows are split only where every result allows it");
}

void verifySampling(const Plan &plan, const Sampling &sampling) {
  for (unsigned number : sampling.results) {
    const ResultPlan &result = plan.results[number];
    require(!result.storesOnce && sampling.outermost <= sampling.innermost &&
                sampling.innermost < result.accumulateFrom &&
                result.accumulateFrom == plan.results[sampling.results.front()].accumulateFrom,
            "sampled sums wait in memory, and are reached in one loop");
  }
}

} // namespace

void verify(const Plan &plan) {
  uint64_t variables = 0;
  for (const LoopPlan &loop : plan.loops)
    variables |= uint64_t{1} << loop.variable;
  require(plan.loops.size() == plan.model->variables.size() &&
              std::cmp_equal(std::popcount(variables), plan.loops.size()),
          "each variable has one loop");
  require(llvm::count_if(plan.loops, [](const LoopPlan &loop) { return loop.lanes() > 1; }) <= 1,
          "at most one loop has lanes");
  require(plan.results.size() == plan.model->kernels.size(), "each kernel has a result");
  require(!plan.model->swept || (plan.loops[0].variable == plan.model->swept &&
                                 plan.loops[0].lanes() == 1 && !plan.threads),
          "a sweep's loop is the outermost, and takes one step after another");
  llvm::StringRef obstacle = obstacleToSharing(plan);
  require(obstacle.empty(), obstacle);

  verifyOperands(plan);
  for (unsigned depth = 0; depth < plan.loops.size(); ++depth)
    verifyLoop(plan, depth);
  for (const ResultPlan &result : plan.results)
    verifyResult(plan, result);
  if (plan.threads)
    verifyThreads(plan, *plan.threads);
  if (plan.sampling)
    verifySampling(plan, *plan.sampling);
}

} // namespace tenuis
