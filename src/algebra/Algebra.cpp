#include "algebra/Algebra.h"

#include "dialect/SparseTensor.h"
#include "plan/Estimates.h"
#include "plan/Presence.h"
#include "runtime/Paths.h"

#include "algebra/Selections.h"
#include "emit/RuntimeFunction.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "plan/Dependence.h"
#include "plan/Plan.h"
#include "plan/Schedule.h"

namespace tenuis {

using namespace mlir;
using bufferization::DeallocTensorOp;

namespace {

SmallVector<ir::KernelOp> kernelsOf(Block &block) {
  return llvm::to_vector(block.getOps<ir::KernelOp>());
}

SmallVector<ir::KernelOp> lastFirst(Block &block) {
  return llvm::to_vector(llvm::reverse(block.getOps<ir::KernelOp>()));
}

/// Whether the op either does nothing or ends the call with an error.
bool isCheck(Operation &op) {
  auto check = dyn_cast<scf::IfOp>(op);
  auto call = dyn_cast_or_null<func::CallOp>(
      check && check.getElseRegion().empty() ? check.thenYield()->getPrevNode() : nullptr);
  return call && call.getCallee().starts_with(RUNTIME(tenuis_try_refuse).name);
}

void eraseFrees(Value tensor) {
  for (Operation *user : llvm::make_early_inc_range(tensor.getUsers()))
    if (isa<DeallocTensorOp>(user))
      user->erase();
}

void eraseUnread(Block &block) {
  for (ir::KernelOp kernel : lastFirst(block)) {
    auto readers = readersOf(kernel);
    if (readers && readers->empty() && !hasSideEffects(kernel)) {
      eraseFrees(kernel);
      kernel.erase();
    }
  }
}

/// A kernel with a scalar result is unread only once the load of that number is gone.
void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op) || (isa<bufferization::ToBufferOp>(op) && op.use_empty()))
      op.erase();
}

/// Equal but for names and estimates.
bool computeTheSame(ir::KernelOp first, ir::KernelOp second) {
  auto isSame = [](Value one, Value other) {
    Attribute left, right;
    return one == other || (matchPattern(one, m_Constant(&left)) &&
                            matchPattern(other, m_Constant(&right)) && left == right);
  };
  if (first.getType() != second.getType() || first.getMaps() != second.getMaps() ||
      first.getInputs() != second.getInputs() ||
      first.getGuardedAttr() != second.getGuardedAttr() ||
      !llvm::equal(first.getFills(), second.getFills(), isSame) ||
      !isSame(first.getStart(), second.getStart()))
    return false;
  for (auto [loop, one, other] : llvm::enumerate(first.getExtents(), second.getExtents())) {
    // An index that subscripts an input by itself has that input's size.
    auto isSizedBy = [&](unsigned input) {
      return first.getMap(input)
          .getResultPosition(getAffineDimExpr(loop, first.getContext()))
          .has_value();
    };
    if (!isSame(one, other) && llvm::none_of(llvm::seq(first.getInputCount()), isSizedBy))
      return false;
  }
  IRMapping twins;
  auto haveSameOps = [&](Region &one, Region &other) {
    twins.map(one.getArguments(), other.getArguments());
    return llvm::equal(one.getOps(), other.getOps(), [&](Operation &left, Operation &right) {
      twins.map(left.getResults(), right.getResults());
      return left.getName() == right.getName() &&
             left.getAttrDictionary() == right.getAttrDictionary() &&
             llvm::equal(left.getResultTypes(), right.getResultTypes()) &&
             llvm::equal(left.getOperands(), right.getOperands(),
                         [&](Value x, Value y) { return isSame(twins.lookupOrDefault(x), y); });
    });
  };
  return haveSameOps(first.getTerm(), second.getTerm()) &&
         haveSameOps(first.getCombine(), second.getCombine());
}

void shareRepeated(Block &block) {
  SmallVector<ir::KernelOp> seen;
  for (ir::KernelOp kernel : kernelsOf(block)) {
    if (!isPlain(kernel) || !readersOf(kernel))
      continue;
    auto *twin = llvm::find_if(seen, [&](ir::KernelOp earlier) {
      return computeTheSame(earlier, kernel) && canDelay(earlier, kernel);
    });
    if (twin == seen.end()) {
      seen.push_back(kernel);
      continue;
    }
    notePath(Path::Sharing);
    eraseFrees(kernel);
    kernel.replaceAllUsesWith(twin->getResult());
    kernel.erase();
  }
}

/// Whether it is dense and far larger than its operands, or a polynomial of such a temporary.
bool isHuge(ir::KernelOp kernel, int depth = 0) {
  constexpr int deepest = 4;
  if (!kernel || isSparse(kernel.getType()) || depth > deepest)
    return false;
  if (!hasReduction(kernel) &&
      !llvm::all_of(
          kernel.getBody(),
          llvm::IsaPred<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp, ir::YieldOp>))
    return false;
  if (!canAffordTable(NestModel(Member::leading(kernel)), Estimates(kernel).resultEntries()))
    return true;
  return !hasReduction(kernel) && llvm::any_of(kernel.getInputs(), [&](Value input) {
    return isHuge(input.getDefiningOp<ir::KernelOp>(), depth + 1);
  });
}

/// Gives each reader of a huge temporary a copy of its own, so that each may need less of it in its
/// own way. Copies that stay equal are shared again.
void unshareIfHuge(ir::KernelOp producer) {
  constexpr size_t mostPolynomialCopies = 16;
  auto readers = readersOf(producer);
  if (!readers || readers->size() < 2 ||
      (!hasReduction(producer) && readers->size() > mostPolynomialCopies) ||
      !llvm::all_of(*readers, [&](ir::KernelOp reader) { return canRunAt(producer, reader); }) ||
      !isHuge(producer))
    return;
  for (ir::KernelOp reader : llvm::drop_begin(*readers)) {
    Operation *copy = OpBuilder(reader).clone(*producer);
    reader->replaceUsesOfWith(producer, copy->getResult(0));
  }
}

/// Each entry of an input that lacks an index is met all along that index, so counting the absent
/// terms leaves many present ones.
bool hasNarrowSparseInput(ir::KernelOp kernel) {
  return llvm::any_of(llvm::seq(kernel.getInputCount()), [&](unsigned input) {
    return isSparse(kernel.getInputs()[input].getType()) &&
           std::cmp_less(std::popcount(indicesOf(kernel.getMap(input))),
                         kernel.getExtents().size());
  });
}

void freeTemporaries(Block &block) {
  for (ir::KernelOp kernel : kernelsOf(block)) {
    auto readers = readersOf(kernel);
    if (!readers || readers->empty())
      continue;
    eraseFrees(kernel);
    OpBuilder b(kernel);
    b.setInsertionPointAfter(*llvm::max_element(*readers, [](Operation *first, Operation *second) {
      return first->isBeforeInBlock(second);
    }));
    DeallocTensorOp::create(b, kernel.getLoc(), kernel);
  }
}

} // namespace

bool leavesInputsIntact(Operation &op) {
  if (auto kernel = dyn_cast<ir::KernelOp>(op))
    return !updatesPattern(kernel) && !hasSideEffects(kernel);
  if (isa<scf::IfOp>(op))
    return llvm::all_of(op.getRegions(), [](Region &branch) {
      return llvm::all_of(branch.getOps(), leavesInputsIntact);
    });
  // A temporary is freed anew after its last reader, wherever that ends up.
  auto freed = isa<DeallocTensorOp>(op) ? op.getOperand(0).getDefiningOp<ir::KernelOp>() : nullptr;
  return isa<ir::WritableOp, ir::PinOp, bufferization::ToBufferOp>(op) ||
         (freed && readersOf(freed)) || hasSingleEffect<MemoryEffects::Read>(&op) ||
         (isMemoryEffectFree(&op) && !isa<tensor::InsertOp>(op));
}

void estimateInputs(ir::KernelOp kernel) {
  SmallVector<int64_t> entries(kernel.getEntries());
  for (auto [input, count] : llvm::zip_equal(kernel.getInputs(), entries))
    if (auto producer = input.getDefiningOp<ir::KernelOp>(); producer && isSparse(input.getType()))
      count = asCount(Estimates(producer).resultEntries());
  kernel.setEntries(entries);
}

bool isPlain(ir::KernelOp kernel) {
  return !kernel.readsResult() && !hasNoPoints(kernel) && !PresenceAnalysis(kernel).filters() &&
         llvm::all_of(kernel.getBody(), [](Operation &op) {
           return isa<ir::IndexOp>(op) || (op.getNumRegions() == 0 && isMemoryEffectFree(&op));
         });
}

std::optional<llvm::SetVector<ir::KernelOp>> readersOf(ir::KernelOp producer) {
  if (producer.getDestination())
    return std::nullopt;
  llvm::SetVector<ir::KernelOp> readers;
  for (Operation *user : producer->getUsers()) {
    auto reader = dyn_cast<ir::KernelOp>(user);
    if (user->getBlock() != producer->getBlock() ||
        (reader ? reader.getDestination() == producer : !isa<DeallocTensorOp>(user)))
      return std::nullopt;
    if (reader)
      readers.insert(reader);
  }
  return readers;
}

bool canDelay(ir::KernelOp producer, Operation *later) {
  // A check frees the number that it has tested.
  auto freesOtherNumber = [&](Operation &op) {
    auto freed =
        isa<DeallocTensorOp>(op) ? op.getOperand(0).getDefiningOp<ir::KernelOp>() : nullptr;
    return freed && freed.getType().getRank() == 0 &&
           !llvm::is_contained(producer.getInputs(), freed.getResult());
  };
  return std::all_of(std::next(producer->getIterator()), later->getIterator(), [&](Operation &op) {
    return leavesInputsIntact(op) || isCheck(op) || freesOtherNumber(op);
  });
}

bool canRunAt(ir::KernelOp producer, ir::KernelOp consumer) {
  return readersOf(producer) && producer->getBlock() == consumer->getBlock() && isPlain(producer) &&
         producer.getResultMap().isProjectedPermutation() && canDelay(producer, consumer);
}

bool isPrivateTo(ir::KernelOp producer, ir::KernelOp consumer) {
  auto readers = readersOf(producer);
  return readers && readers->size() == 1 && canRunAt(producer, consumer);
}

double plannedCost(ir::KernelOp kernel, PlanOptions options) {
  options.rank = 0;
  estimateInputs(kernel);
  std::optional<Plan> plan = planNest(Member::alone(kernel), options);
  return plan ? plan->cost + thresholds.kernelCost : INFINITY;
}

bool keepIfCheaper(ArrayRef<ir::KernelOp> kernels, double cost, const PlanOptions &options) {
  double price = 0;
  for (ir::KernelOp kernel : kernels)
    price += plannedCost(kernel, options);
  if (price * thresholds.marginToReorder < cost)
    return true;
  for (ir::KernelOp kernel : llvm::reverse(kernels))
    kernel.erase();
  return false;
}

void simplifyKernels(Block &block, const AlgebraOptions &options) {
  // Sets of indices are bits of a word. The planner refuses such a kernel, and names it.
  for (ir::KernelOp kernel : kernelsOf(block))
    if (kernel.getExtents().size() > maxLoopVariables)
      return;
  // A rule replaces its kernel and leaves earlier ones unread, but touches no later one.
  auto applyEverywhere = [&](function_ref<bool(ir::KernelOp)> rule) {
    bool changed = false;
    for (ir::KernelOp kernel : kernelsOf(block)) {
      estimateInputs(kernel);
      if (isPlain(kernel) && rule(kernel)) {
        changed = true;
        eraseUnread(block);
      }
    }
    return changed;
  };
  for (size_t before = 0; before != block.getOperations().size(); eraseUnread(block)) {
    before = block.getOperations().size();
    eraseUnused(block);
  }
  shareRepeated(block);
  while (applyEverywhere(fuseProducer) || applyEverywhere(restrictProducer))
    ;
  llvm::for_each(lastFirst(block), unshareIfHuge);
  while (applyEverywhere(fuseProducer))
    ;
  applyEverywhere(countRepeatedTerms);
  applyEverywhere(splitWideBody);
  applyEverywhere([&](ir::KernelOp kernel) {
    if (hasNarrowSparseInput(kernel))
      return reorderProducts(kernel, options) || countAbsentTerms(kernel);
    return countAbsentTerms(kernel) || reorderProducts(kernel, options);
  });
  applyEverywhere(countAbsentTerms);
  // From the last kernel back, so that a mask travels up a chain of producers.
  for (ir::KernelOp kernel : lastFirst(block))
    if (isPlain(kernel))
      maskByReaders(kernel);
  shareRepeated(block);
  applyEverywhere([&](ir::KernelOp kernel) { return makeWalkable(kernel, options.plan); });
  applyEverywhere([&](ir::KernelOp kernel) {
    return splitLongProduct(kernel, options.plan) || layOutAnew(kernel, options.plan);
  });
  llvm::for_each(kernelsOf(block), bringProducerToSelection);
  freeTemporaries(block);
}

} // namespace tenuis
