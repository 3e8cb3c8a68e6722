// A later kernel joins a nest if its indices can be paired with the nest's, if it can be moved up
// to the nest, and if the planner finds one plan for all that costs less than two.

#include "algebra/Nests.h"

#include "algebra/Selections.h"
#include "algebra/Temporaries.h"
#include "plan/Costs.h"
#include "plan/Dependence.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Looking further, or at deeper nests, would cost more time than it is likely to save.
constexpr int mostKernelsTried = 24;
constexpr size_t mostSharedIndices = 8;

bool canShareLoops(ir::KernelOp kernel) {
  return isPlain(kernel) && !kernel.getExtents().empty() && !topOf(kernel) &&
         !selectionAfter(kernel) && kernel.getExtents().size() <= mostSharedIndices &&
         !kernel.getAsStored() && kernel.getResultMap().isProjectedPermutation() &&
         !decidingValue(kernel) && (!hasReduction(kernel) || combiningOp(kernel)) &&
         !updatesPattern(kernel);
}

/// Pairs a kernel's indices with a nest's. Two that subscript one dimension have one extent.
class Pairing {
public:
  Pairing(ArrayRef<Member> members, ir::KernelOp kernel)
      : members(members), kernel(kernel), partners(kernel.getExtents().size()) {}

  std::optional<Member> find() {
    for (Member member : members)
      for (auto [input, tensor] : llvm::enumerate(kernel.getInputs()))
        if (tensor == member.kernel.getDestination() ||
            (tensor == member.kernel &&
             (isSubscript(kernel, input) || !pair(input, member, member.kernel.getResultMap()))))
          return std::nullopt;
    for (Member member : members)
      for (auto [input, tensor] : llvm::enumerate(kernel.getInputs()))
        for (auto [theirs, other] : llvm::enumerate(member.kernel.getInputs()))
          if (tensor == other)
            pair(input, member, member.kernel.getMap(theirs));

    Member joining{kernel};
    ir::KernelOp lead = members.front().kernel;
    for (auto [partner, extent] : llvm::zip_equal(partners, kernel.getExtents())) {
      for (auto [index, other] : llvm::enumerate(lead.getExtents()))
        if (!partner && !llvm::is_contained(partners, index) &&
            isEqualConstantIntOrValue(extent, other))
          partner = index;
      if (!partner)
        return std::nullopt;
      joining.indices.push_back(*partner);
    }
    return joining;
  }

private:
  /// Pairs the indices of an input with those of a member's map: all of them, or none.
  bool pair(unsigned input, const Member &member, AffineMap theirs) {
    AffineMap own = kernel.getMap(input);
    if (!own.isProjectedPermutation() || !theirs.isProjectedPermutation())
      return false;
    SmallVector<std::optional<unsigned>> tried = partners;
    for (unsigned dimension = 0; dimension < own.getNumResults(); ++dimension) {
      unsigned wanted = member.indices[theirs.getDimPosition(dimension)];
      std::optional<unsigned> &partner = tried[own.getDimPosition(dimension)];
      if (partner ? *partner != wanted : llvm::is_contained(tried, wanted))
        return false;
      partner = wanted;
    }
    partners = tried;
    return true;
  }

  ArrayRef<Member> members;
  ir::KernelOp kernel;
  SmallVector<std::optional<unsigned>> partners;
};

/// The dense tensors whose buffers the op, or one inside it, overwrites.
SmallVector<Value> overwrittenBy(Operation *op) {
  SmallVector<Value> tensors;
  op->walk([&](Operation *inner) {
    if (auto kernel = dyn_cast<ir::KernelOp>(inner); kernel && kernel.getDestination())
      tensors.push_back(kernel.getDestination());
    if (auto writable = dyn_cast<ir::WritableOp>(inner))
      tensors.push_back(writable.getTensor());
  });
  return tensors;
}

/// The ops between the nest and the kernel that must go before the nest for the kernel to join it,
/// last first. None if one of them needs the nest to be finished, or cannot be moved.
std::optional<SmallVector<Operation *>> prerequisites(ArrayRef<Member> members,
                                                      ir::KernelOp kernel) {
  DenseSet<Value> needed;
  auto isOfNest = [&](Value value) {
    return llvm::any_of(members, [&](Member member) { return value == member.kernel; });
  };
  auto canMove = [&](Operation *op) {
    bool isFree = llvm::all_of(overwrittenBy(op), [&](Value tensor) {
      return llvm::all_of(tensor.getUsers(), [&](Operation *user) { return user == op; });
    });
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands()) {
        needed.insert(operand);
        isFree &= !isOfNest(operand) || (inner == kernel && operand != kernel.getDestination());
      }
    });
    return isFree && (isa<ir::KernelOp>(op) || op->getNumRegions() == 0);
  };
  auto isNeeded = [&](Value value) { return needed.contains(value); };

  if (!canMove(kernel))
    return std::nullopt;
  SmallVector<Operation *> moved;
  for (Operation *op = kernel->getPrevNode(); op != members.back().kernel; op = op->getPrevNode()) {
    if (llvm::any_of(op->getResults(), isNeeded)) {
      // Until a sparse result is planned, the nest cannot know whose cursor it could share.
      if (!canMove(op) || llvm::any_of(op->getResultTypes(), isSparse))
        return std::nullopt;
      moved.push_back(op);
    } else if (llvm::any_of(overwrittenBy(op), isNeeded)) {
      return std::nullopt;
    }
  }
  for (Member member : members)
    if (Value destination = member.kernel.getDestination(); destination && isNeeded(destination))
      return std::nullopt;
  return moved;
}

/// The plan's cost, with what matters only when nests are compared: starting the loops, fetching
/// each tensor from memory, and functions that miss their vector form.
double priceOf(const Plan &plan, const PlanOptions &options) {
  double price = plan.cost + thresholds.kernelCost;
  for (const Input &input : plan.model->inputs)
    price += plan.operands[input.operand].use.entries * cost::fetch;
  for (const ResultPlan &result : plan.results) {
    bool hasLanes = llvm::any_of(llvm::ArrayRef(plan.loops).take_front(result.depth),
                                 [](const LoopPlan &loop) { return loop.lanes() > 1; });
    if (options.hasVectorMath && result.kernel->callsVectorMath && !hasLanes)
      price += plan.visitsInside(result.depth) * cost::scalarFunction;
  }
  return price;
}

/// A cost is that of one core, so it does not show what is lost with the threads.
bool keepsThreads(const Plan &together, const Plan &apart) {
  return (together.threads || !apart.threads) && (together.splitsRows() || !apart.splitsRows());
}

/// The plan of the nest with one more kernel, which is moved to its place, if that pays.
std::optional<Plan> tryToJoin(SmallVectorImpl<Member> &members, const Plan &plan,
                              ir::KernelOp kernel, const PlanOptions &options) {
  std::optional<Member> joining = Pairing(members, kernel).find();
  auto moved = joining ? prerequisites(members, kernel) : std::nullopt;
  if (!moved)
    return std::nullopt;
  members.push_back(*joining);
  std::optional<Plan> together = planNest(members, options);
  std::optional<Plan> alone = together ? planNest(Member::leading(kernel), options) : std::nullopt;
  if (!alone || !keepsThreads(*together, plan) || !keepsThreads(*together, *alone) ||
      priceOf(*together, options) > priceOf(plan, options) + priceOf(*alone, options)) {
    members.pop_back();
    return std::nullopt;
  }
  for (Operation *op : llvm::reverse(*moved))
    op->moveBefore(members.front().kernel);
  kernel->moveAfter(members.end()[-2].kernel);
  return together;
}

} // namespace

Plan gatherNest(ir::KernelOp lead, const PlanOptions &options) {
  Plan plan = planKernel(lead, options);
  Member alone = Member::leading(lead);
  alone.selection = selectionAfter(lead);
  if (options.search && alone.selection) {
    // Not storing the whole is worth some time, but not loops that try every element.
    constexpr double mostSlowdown = 4;
    std::optional<Plan> selecting = planNest(alone, options);
    if (selecting && selecting->cost <= mostSlowdown * priceOf(plan, options))
      return std::move(*selecting);
  }
  if (!options.search || options.rank || !canShareLoops(lead))
    return plan;
  SmallVector<ir::KernelOp> later;
  for (Operation *op = lead->getNextNode(); op && std::ssize(later) < mostKernelsTried;
       op = op->getNextNode()) {
    if (!isa<bufferization::DeallocTensorOp>(op) && !leavesInputsIntact(*op))
      break;
    if (auto kernel = dyn_cast<ir::KernelOp>(op))
      later.push_back(kernel);
  }

  SmallVector<Member> members{Member::leading(lead)};
  for (ir::KernelOp kernel : later) {
    if (std::ssize(members) >= thresholds.mostKernelsInNest)
      break;
    // One that has moved before the nest is needed by it.
    if (!lead->isBeforeInBlock(kernel) || !canShareLoops(kernel))
      continue;
    if (std::optional<Plan> together = tryToJoin(members, plan, kernel, options))
      plan = std::move(*together);
  }
  return plan;
}

} // namespace tenuis
