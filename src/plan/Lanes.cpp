// Whether a loop runs in vector lanes, and in how many.

#include "plan/Costs.h"
#include "plan/Schedule.h"

#include <bit>

namespace tenuis {

namespace {

/// Null if the lanes would need different paths through the operand's sparse levels.
std::optional<LaneAccess> laneAccess(const OperandPlan &operand, const LoopPlan &loop) {
  if (!operand.use.uses(loop.variable))
    return LaneAccess::Uniform;
  if (operand.use.isGuarded)
    return std::nullopt;
  bool differs = false;
  for (auto [level, step] : llvm::enumerate(operand.levels)) {
    bool wasUniform = !differs;
    differs |= operand.use.levelSubscripts[level].uses(loop.variable);
    if (differs && step.reach != Reach::Locate) {
      bool isWalkedLeaf = wasUniform && step.reach == Reach::Iterate &&
                          level + 1 == operand.levels.size() && !loop.counts();
      return isWalkedLeaf ? std::optional(LaneAccess::Adjacent) : std::nullopt;
    }
  }
  if (loop.counts())
    return operand.use.isAdjacent(loop.variable) ? std::optional(LaneAccess::Adjacent)
                                                 : std::nullopt;
  return operand.use.isEncoded ? std::nullopt : std::optional(LaneAccess::Gathered);
}

/// Whether a test would send the lanes of the loop different ways.
bool lanesWouldPart(const Plan &plan, unsigned depth) {
  return llvm::any_of(plan.model->tests, [&](const PointTest &test) {
    return (test.variables >> plan.loops[depth].variable & 1) &&
           plan.hasPassed(test.value, plan.loops.size()) &&
           !llvm::is_contained(plan.loops[depth].limits, &test);
  });
}

/// Whether a walk can copy its level's coordinates into a row of the result, a vector at a time.
bool appendsRowsInLanes(const Plan &plan, unsigned depth, const PlanOptions &options) {
  const ResultPlan &result = plan.results.front();
  const LoopPlan &loop = plan.loops[depth];
  // Narrower instruction sets have no store that packs, and their masked stores are slow.
  return options.vectorBits >= 512 && loop.as<loops::Walking>() && depth + 1 == plan.loops.size() &&
         plan.operands[loop.drivers()[0].operand].use.encoding.hasCoordinateArray(
             loop.drivers()[0].level) &&
         result.as<assembly::Appended>() && result.rowLoop() == depth && result.kernel->laneBits &&
         !result.checksCoordinates && result.use().levelSubscripts.back().is(loop.variable) &&
         !(result.filters && ir::KernelOp(result.kernel->op).combines());
}

bool allowsLanes(const Plan &plan, const ResultPlan &result, unsigned depth,
                 llvm::ArrayRef<LaneAccess> accesses) {
  const KernelModel &kernel = *result.kernel;
  const LoopPlan &loop = plan.loops[depth];
  if (!kernel.laneBits || result.filters)
    return false;
  if (depth >= result.accumulateFrom)
    return kernel.canRegroup;
  if (kernel.reduces(loop.variable) || depth + 1 != result.accumulateFrom)
    return false;
  if (result.as<assembly::PassedOn>())
    return true;
  const auto *inPlace = result.as<assembly::InPlace>();
  if (inPlace && inPlace->patternOperand)
    return accesses[*inPlace->patternOperand] == LaneAccess::Adjacent;
  const auto *selected = result.as<assembly::Selected>();
  bool isDense = inPlace || (selected && selected->row == assembly::Selected::Row::DenseBuffer);
  return isDense && loop.counts() && kernel.result.isAdjacent(loop.variable);
}

/// Lanes of a loop over the stored entries of one level. Rows are finished one entry at a time,
/// so this pays only for long ones, unless the user asks for lanes or the body is costly.
int64_t walkingLanes(const Plan &plan, unsigned depth, int64_t registerLanes, bool isCostly,
                     const PlanOptions &options) {
  const auto *walking = plan.loops[depth].as<loops::Walking>();
  if (!walking)
    return 1;
  const Encoding &encoding = plan.operands[walking->driver.operand].use.encoding;
  if (encoding[walking->driver.level].listsCoordinates() &&
      !encoding.hasCoordinateArray(walking->driver.level))
    return 1;
  // Each lane's coordinate is code of its own.
  if (isCostly)
    return std::min<int64_t>(registerLanes, 16);
  return options.lanes > 1 || plan.lengthAt(depth) >= thresholds.leastLongWalk
             ? std::min<int64_t>(registerLanes, 4)
             : 1;
}

/// Lanes of a counting loop: about as many registers as the extent fills, up to `most`. They are a
/// power of two, since LLVM takes any other vector apart. A tile masks its spare lanes, rather than
/// run the loops inside it again.
int64_t countingLanes(const LoopVariable &variable, int64_t registerLanes, int64_t most,
                      bool isTile) {
  if (variable.extent != dynamicSize) {
    if (variable.extent < 4)
      return 1;
    if (variable.extent < registerLanes)
      return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(variable.extent)));
    auto filled = static_cast<uint64_t>(
        std::min(most, llvm::divideCeilSigned(variable.extent, registerLanes)));
    return static_cast<int64_t>(isTile ? std::bit_ceil(filled) : std::bit_floor(filled)) *
           registerLanes;
  }
  // The estimate is a loose upper bound, and a strip wider than the extent would never run.
  auto registers = static_cast<uint64_t>(std::min(variable.estimate, 0x1p20) / 2) / registerLanes;
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(registers)), 1, most) *
         registerLanes;
}

} // namespace

bool chooseLanes(Plan &plan, unsigned depth, const PlanOptions &options) {
  const NestModel &model = *plan.model;
  LoopPlan &loop = plan.loops[depth];
  if (!options.vectorBits || model.hasSideEffects || model.swept == loop.variable ||
      lanesWouldPart(plan, depth))
    return false;

  llvm::SmallVector<LaneAccess> accesses;
  for (const OperandPlan &operand : plan.operands) {
    std::optional<LaneAccess> access = laneAccess(operand, loop);
    if (!access)
      return false;
    accesses.push_back(*access);
  }
  unsigned laneBits = 0, accumulators = 0;
  double scalarCost = cost::countedStep;
  bool appendsRows = appendsRowsInLanes(plan, depth, options), isCostly = appendsRows;
  for (const ResultPlan &result : plan.results) {
    if (result.depth <= depth)
      continue;
    if (!appendsRows && !allowsLanes(plan, result, depth, accesses))
      return false;
    laneBits = std::max(laneBits, result.kernel->laneBits);
    if (result.depth == plan.loops.size())
      scalarCost +=
          result.kernel->bodyOps * cost::scalarOp +
          (result.kernel->isKept && result.accumulateFrom > depth ? cost::adjacentAccess : 0);
    accumulators += result.accumulateFrom < result.depth;
    isCostly |= options.hasVectorMath && result.kernel->callsVectorMath;
  }

  int64_t registerLanes = std::max(2U, options.vectorBits / laneBits);
  bool isTile = depth + 1 < plan.loops.size();
  unsigned registers = std::max(1U, options.vectorRegisters / 2 / std::max(1U, accumulators));
  int64_t lanes =
      loop.counts()
          ? countingLanes(plan.variableAt(depth), registerLanes,
                          std::bit_floor(isTile ? registers : std::min(registers, 4U)), isTile)
          : walkingLanes(plan, depth, registerLanes, isCostly, options);
  if (lanes == 1 || options.lanes == 1)
    return false;
  lanes = options.lanes ? std::bit_floor(options.lanes) : lanes;
  for (auto [operand, access] : llvm::zip_equal(plan.operands, accesses))
    operand.lanes = access;
  if (auto *walking = loop.as<loops::Walking>()) {
    walking->lanes = lanes;
    walking->masksTail = isCostly;
    return true;
  }
  loop.kind = loops::Counting{lanes, std::min(lanes, registerLanes)};
  double filled = std::min(static_cast<double>(registerLanes), plan.variableAt(depth).estimate);
  plan.cost -= loop.visits * scalarCost * (1 - 1 / filled);
  return true;
}

} // namespace tenuis
