// Which levels drive each loop and which are looked up, and what that is expected to cost.

#include "plan/Costs.h"
#include "plan/Estimates.h"
#include "plan/Schedule.h"

namespace tenuis {

namespace {

/// For each level, the expected number of stored coordinates under one parent.
std::vector<double> fanOuts(const TensorUse &use) {
  unsigned rank = use.encoding.levelRank(), sparseEnd = rank;
  double leaves = use.entries;
  for (; sparseEnd > 0 && use.encoding[Level(sparseEnd - 1)].isFull(); --sparseEnd)
    leaves /= use.levelSize(Level(sparseEnd - 1));
  auto pointsIn = [&](unsigned first, unsigned end) {
    double points = 1;
    for (Level level : Level::range(first, std::max(first, end)))
      points *= use.levelSize(level);
    return points;
  };
  std::vector<double> result;
  double parents = 1, density = leaves / pointsIn(0, sparseEnd);
  for (Level level : use.encoding.levels()) {
    double size = use.levelSize(level);
    double nodes = pointsIn(0, level + 1) * chanceOfEntry(density, pointsIn(level + 1, sparseEnd));
    if (use.encoding[level].isFull() || !std::isnormal(nodes))
      nodes = use.encoding[level].isFull() ? parents * size : leaves;
    result.push_back(std::min(size, nodes / parents));
    parents = nodes;
  }
  return result;
}

class DriverChooser {
public:
  explicit DriverChooser(Plan &plan)
      : plan(plan), model(*plan.model), alive(plan.operands.size(), 1.0) {
    for (const OperandPlan &operand : plan.operands)
      fanOut.push_back(operand.use.isEncoded ? fanOuts(operand.use) : std::vector<double>());
  }

  void run() {
    descend(-1, 1);
    for (auto [depth, loop] : llvm::enumerate(plan.loops))
      planLoop(static_cast<int>(depth), loop);
    for (const KernelModel &kernel : model.kernels)
      if (model.isInnermost(kernel))
        plan.cost += plan.visitsInside(plan.loops.size()) * kernel.bodyOps * cost::scalarOp;
  }

private:
  double presence() const {
    return model.visited.probability([&](unsigned operand) { return alive[operand]; });
  }

  /// Coordinates that the level offers each time the loop starts.
  double length(Driver driver, double extent) const {
    double share =
        std::min(1.0, extent / plan.operands[driver.operand].use.levelSize(driver.level));
    double isAlive = std::min(1.0, alive[driver.operand] / std::max(presence(), 1e-300));
    return isAlive * share * fanOut[driver.operand][driver.level];
  }

  double searchCost(Driver level) const {
    return cost::bisectionStep * std::log2(2 + fanOut[level.operand][level.level]);
  }

  /// The cheaper way to look up `count` coordinates in the level, and its cost.
  std::pair<Reach, double> lookup(Driver level, double count) const {
    const OperandPlan &operand = plan.operands[level.operand];
    double searching = count * searchCost(level), size = operand.use.levelSize(level.level);
    int parentDepth = level.level == 0 ? -1 : operand.levels[level.level - 1].depth;
    if (operand.use.encoding[level.level].isFull())
      return {Reach::Search, count * cost::sparseStep};
    // A sweep enters its loops anew for each step, and would write a table as often.
    if (!operand.use.encoding[level.level].unique || !canAffordTable(model, size) ||
        operand.use.isGuarded || (model.swept && parentDepth < 0) ||
        parentDepth == operand.levels[level.level].depth)
      return {Reach::Search, searching};
    double tables = plan.visitsInside(parentDepth + 1);
    double scattering =
        size * cost::adjacentAccess + count * cost::scatterRead +
        tables * (cost::sparseLoop + fanOut[level.operand][level.level] * cost::scatterWrite);
    return scattering < searching ? std::pair(Reach::Scatter, scattering)
                                  : std::pair(Reach::Search, searching);
  }

  /// Where the loop needs one of the merged levels, that one may drive it alone.
  double keepCheapestDrivers(std::vector<Driver> &drivers, double starts, double extent) {
    double steps = 0;
    for (Driver driver : drivers)
      steps += length(driver, extent);
    if (drivers.size() == 1)
      return steps;
    double least = starts * steps * cost::mergeStep;
    std::optional<Driver> best;
    for (Driver candidate : drivers) {
      double count = starts * length(candidate, extent), total = count * cost::sparseStep;
      for (Driver other : drivers)
        if (other.operand != candidate.operand)
          total += lookup(other, count).second;
      if (model.visited.needs(candidate.operand) && total < least)
        std::tie(least, best) = std::pair(total, candidate);
    }
    if (!best)
      return steps;
    for (Driver other : drivers)
      if (other.operand != best->operand)
        plan.operands[other.operand].levels[other.level].reach = Reach::Search;
    drivers = {*best};
    return length(*best, extent);
  }

  LoopKind loopThrough(std::vector<Driver> drivers) const {
    Driver first = drivers.front();
    if (drivers.size() == 1 && model.visited.needs(first.operand) &&
        plan.operands[first.operand].use.encoding[first.level].unique)
      return loops::Walking{first};
    return loops::Merging{std::move(drivers)};
  }

  void planLoop(int depth, LoopPlan &loop) {
    double starts = plan.visitsInside(depth), extent = model.variables[loop.variable].estimate;
    for (const PointTest *test : loop.limits)
      extent *= test->chance;
    std::vector<Driver> drivers;
    for (auto [index, operand] : llvm::enumerate(plan.operands))
      for (auto [level, step] : llvm::enumerate(operand.levels))
        if (step.depth == depth && step.reach == Reach::Iterate)
          drivers.push_back({static_cast<unsigned>(index), Level(level)});

    double candidates = starts * extent;
    if (drivers.empty()) {
      bool isUnrolled = model.variables[loop.variable].isUnrolled() && loop.limits.empty();
      plan.cost += (isUnrolled ? 0 : starts * cost::countedLoop) + candidates * cost::countedStep;
    } else {
      double steps = starts * keepCheapestDrivers(drivers, starts, extent);
      double counted = points * extent * model.visited.probability([&](unsigned operand) {
        auto drives = [&](Driver driver) { return driver.operand == operand; };
        return llvm::any_of(drivers, drives) ? 0.0 : alive[operand];
      });
      bool merges = drivers.size() > 1 || counted > 0;
      candidates = std::min(candidates, steps + counted);
      plan.cost += starts * cost::sparseLoop +
                   (steps + counted) * (merges ? cost::mergeStep : cost::sparseStep);
      for (Driver driver : drivers)
        if (!plan.operands[driver.operand].use.levelSubscripts[driver.level].is(loop.variable) ||
            !loop.limits.empty())
          plan.cost += 2 * starts * searchCost(driver);
      loop.kind = loopThrough(std::move(drivers));
    }
    descend(depth, candidates);
    points *= extent;
    for (const PointTest *test : loop.gates) {
      plan.cost += candidates * cost::mergeStep;
      points *= test->chance;
    }
    loop.visits = std::min(candidates, points * presence());

    for (auto [index, operand] : llvm::enumerate(plan.operands)) {
      if (operand.depth != depth || !model.isReadInnermost(index) ||
          (!operand.levels.empty() && operand.levels.back().reach == Reach::Iterate))
        continue;
      bool streams =
          loop.counts() && operand.use.isAdjacent(loop.variable) && !isReadInStripes(operand);
      bool isCached = operand.use.entries <= thresholds.cachedElements;
      plan.cost += loop.visits * (streams    ? cost::adjacentAccess
                                  : isCached ? cost::cachedAccess
                                             : cost::distantAccess);
    }
  }

  /// Whether a loop over an inner level lies outside the first level's, so that each pass over the
  /// tensor takes only a part of each cache line.
  bool isReadInStripes(const OperandPlan &operand) const {
    return !operand.levels.empty() &&
           llvm::any_of(operand.use.levelSubscripts, [&](const Subscript &level) {
             return level.variables && plan.depthOf(level.variables) < operand.levels.front().depth;
           });
  }

  /// Accounts for the levels whose positions become known in this loop.
  void descend(int depth, double candidates) {
    for (auto [index, operand] : llvm::enumerate(plan.operands)) {
      for (auto [number, step] : llvm::enumerate(operand.levels)) {
        if (step.depth != depth)
          continue;
        Driver level{static_cast<unsigned>(index), Level(number)};
        if (step.reach == Reach::Search) {
          auto [reach, price] = lookup(level, candidates);
          step.reach = reach;
          plan.cost += price;
        }
        alive[index] *= fanOut[index][number] / operand.use.levelSize(level.level);
      }
    }
  }

  Plan &plan;
  const NestModel &model;
  std::vector<std::vector<double>> fanOut;
  /// For each operand, the chance that it stores something under a random point of the outer loops.
  std::vector<double> alive;
  /// The number of such points.
  double points = 1;
};

} // namespace

void chooseDrivers(Plan &plan) { DriverChooser(plan).run(); }

} // namespace tenuis
