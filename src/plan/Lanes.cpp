// Whether a loop runs in vector lanes, and in how many.

#include "plan/Costs.h"
#include "plan/Schedule.h"

#include <bit>

namespace tenuis {

namespace {

/// Null if the lanes would need different paths through the operand's sparse levels.
std::optional<LaneAccess> laneAccess(const OperandPlan &operand, const LoopPlan &loop) {
  if (!usesVariable(operand.use, loop.variable))
    return LaneAccess::Uniform;
  bool differs = false;
  for (auto [level, step] : llvm::enumerate(operand.levels)) {
    bool wasUniform = !differs;
    differs |= operand.use.levelSubscripts[level].uses(loop.variable);
    if (differs && step.reach != Reach::Locate) {
      bool isWalkedLeaf = wasUniform && step.reach == Reach::Iterate &&
                          level + 1 == operand.levels.size() && !loop.drivers.empty();
      return isWalkedLeaf ? std::optional(LaneAccess::Adjacent) : std::nullopt;
    }
  }
  if (loop.drivers.empty())
    return isAdjacent(operand.use, loop.variable) ? std::optional(LaneAccess::Adjacent)
                                                  : std::nullopt;
  return operand.use.isEncoded ? std::nullopt : std::optional(LaneAccess::Gathered);
}

bool resultAllowsLanes(const Plan &plan, unsigned depth, llvm::ArrayRef<LaneAccess> accesses) {
  const KernelModel &model = *plan.model;
  const LoopPlan &loop = plan.loops[depth];
  if (depth >= plan.accumulateFrom)
    return model.canRegroup;
  if (plan.variableAt(depth).reduces || depth + 1 != plan.accumulateFrom)
    return false;
  if (plan.assembly == Assembly::Pattern)
    return accesses[*model.patternOperand] == LaneAccess::Adjacent;
  return plan.assembly == Assembly::Dense && loop.drivers.empty() &&
         isAdjacent(model.result, loop.variable);
}

/// Lanes of a loop over the stored entries of one level. Rows are finished one entry at a time,
/// so this pays only for long ones, unless the user asks for lanes or the body is costly.
int64_t walkingLanes(const Plan &plan, unsigned depth, int64_t registerLanes,
                     const PlanOptions &options) {
  const LoopPlan &loop = plan.loops[depth];
  Driver driver = loop.drivers.front();
  const Encoding &encoding = plan.operands[driver.operand].use.encoding;
  const LevelType &type = encoding[driver.level];
  bool isInterleaved = type.kind == LevelKind::Singleton && !type.soa;
  if (loop.drivers.size() > 1 || !plan.model->visited.needs(driver.operand) || isInterleaved)
    return 1;
  if (options.hasVectorMath && plan.model->callsVectorMath)
    return registerLanes;
  return options.lanes > 1 || plan.lengthAt(depth) >= thresholds.leastLongWalk
             ? std::min<int64_t>(registerLanes, 4)
             : 1;
}

/// Lanes of a counting loop: as many registers as the extent fills, up to `most`.
int64_t countingLanes(const LoopVariable &variable, int64_t registerLanes, int64_t most) {
  if (variable.extent != dynamicSize) {
    if (variable.extent < 4)
      return 1;
    if (variable.extent < registerLanes)
      return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(variable.extent)));
    return std::min(most, llvm::divideCeilSigned(variable.extent, registerLanes)) * registerLanes;
  }
  // The estimate is a loose upper bound, and a strip wider than the extent would never run.
  auto registers = static_cast<uint64_t>(std::min(variable.estimate, 0x1p20) / 2) / registerLanes;
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(registers)), 1, most) *
         registerLanes;
}

} // namespace

bool chooseLanes(Plan &plan, unsigned depth, const PlanOptions &options) {
  const KernelModel &model = *plan.model;
  LoopPlan &loop = plan.loops[depth];
  if (!options.vectorBits || !model.laneBits || model.hasSideEffects)
    return false;

  llvm::SmallVector<LaneAccess> accesses;
  for (const OperandPlan &operand : plan.operands) {
    std::optional<LaneAccess> access = laneAccess(operand, loop);
    if (!access)
      return false;
    accesses.push_back(*access);
  }
  if (!resultAllowsLanes(plan, depth, accesses))
    return false;

  int64_t registerLanes = std::max(2U, options.vectorBits / model.laneBits);
  bool isTile = depth + 1 < plan.loops.size();
  int64_t lanes = loop.drivers.empty() ? countingLanes(plan.variableAt(depth), registerLanes,
                                                       isTile ? options.vectorRegisters / 2 : 4)
                                       : walkingLanes(plan, depth, registerLanes, options);
  if (lanes == 1 || options.lanes == 1)
    return false;
  loop.lanes = options.lanes ? std::bit_floor(options.lanes) : lanes;
  loop.tailLanes = std::min(loop.lanes, registerLanes);
  loop.masksTail = options.hasVectorMath && model.callsVectorMath;
  for (auto [operand, access] : llvm::zip_equal(plan.operands, accesses))
    operand.lanes = access;

  if (loop.drivers.empty()) {
    double scalarCost = cost::countedStep + model.bodyOps * cost::scalarOp + cost::adjacentAccess;
    double filled = std::min(static_cast<double>(registerLanes), plan.variableAt(depth).estimate);
    plan.cost -= loop.visits * scalarCost * (1 - 1 / filled);
  }
  return true;
}

} // namespace tenuis
