// The order in which the rules are applied.

#include "algebra/Algebra.h"

#include "algebra/Prices.h"
#include "algebra/Rules.h"
#include "algebra/Selections.h"
#include "algebra/Temporaries.h"
#include "format/Limits.h"
#include "plan/Dependence.h"
#include "plan/KernelTraits.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis {

using namespace mlir;

namespace {

/// A kernel with a scalar result is unread only once the load of that number is gone.
void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op) || (isa<bufferization::ToBufferOp>(op) && op.use_empty()))
      op.erase();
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

} // namespace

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
