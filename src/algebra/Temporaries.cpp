#include "algebra/Temporaries.h"

#include "algebra/Selections.h"
#include "emit/RuntimeFunction.h"
#include "plan/Presence.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;
using bufferization::DeallocTensorOp;

namespace {

/// Whether the op either does nothing or ends the call with an error.
bool isCheck(Operation &op) {
  auto check = dyn_cast<scf::IfOp>(op);
  auto call = dyn_cast_or_null<func::CallOp>(
      check && check.getElseRegion().empty() ? check.thenYield()->getPrevNode() : nullptr);
  return call && call.getCallee().starts_with(RUNTIME(tenuis_try_refuse).name);
}

} // namespace

SmallVector<ir::KernelOp> kernelsOf(Block &block) {
  return llvm::to_vector(block.getOps<ir::KernelOp>());
}

SmallVector<ir::KernelOp> lastFirst(Block &block) {
  return llvm::to_vector(llvm::reverse(block.getOps<ir::KernelOp>()));
}

bool isPlain(ir::KernelOp kernel) {
  return !kernel.readsResult() && !hasNoPoints(kernel) && !PresenceAnalysis(kernel).filters() &&
         llvm::all_of(kernel.getBody(), [](Operation &op) {
           return isa<ir::IndexOp>(op) || (op.getNumRegions() == 0 && isMemoryEffectFree(&op));
         });
}

bool showsItsPresence(ir::KernelOp producer) {
  return isSparse(producer.getType()) || PresenceAnalysis(producer).visited().isEverywhere();
}

bool isAskedIfStored(Value element) {
  return llvm::any_of(element.getUsers(), llvm::IsaPred<ir::StoredOp>);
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

bool canRunAt(ir::KernelOp producer, ir::KernelOp consumer) {
  return readersOf(producer) && producer->getBlock() == consumer->getBlock() && isPlain(producer) &&
         producer.getResultMap().isProjectedPermutation() && canDelay(producer, consumer);
}

bool isPrivateTo(ir::KernelOp producer, ir::KernelOp consumer) {
  auto readers = readersOf(producer);
  return readers && readers->size() == 1 && canRunAt(producer, consumer);
}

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

void freeTemporaries(Block &block) {
  for (ir::KernelOp kernel : kernelsOf(block)) {
    auto readers = readersOf(kernel);
    if (!readers || readers->empty())
      continue;
    eraseFrees(kernel);
    ir::KernelOp last = *llvm::max_element(*readers, [](Operation *first, Operation *second) {
      return first->isBeforeInBlock(second);
    });
    // A product that runs as one with its selection reads until that is done.
    if (std::optional<Selection> selection = selectionAfter(last))
      last = selection->epilogue;
    OpBuilder b(kernel);
    b.setInsertionPointAfter(last);
    DeallocTensorOp::create(b, kernel.getLoc(), kernel);
  }
}

} // namespace tenuis
