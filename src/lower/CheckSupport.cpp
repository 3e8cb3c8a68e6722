// Refuses what the dialect can spell but no stage can store.
//
// Ensures: every encoding has a `tenuis::Encoding`, and every sparse element a runtime type.

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "lower/Stages.h"

namespace tenuis {

using namespace mlir;

namespace {

LogicalResult checkTensor(Operation *op, RankedTensorType type, sparse::EncodingAttr encoding) {
  if (!elementTypeOf(type.getElementType()))
    return op->emitError() << "a sparse tensor cannot hold elements of type "
                           << type.getElementType();
  try {
    Encoding format = encoding.getFormat();
    (void)format.map.levelShape(type.getShape());
    if (encoding.isSlice() && (!format.map.isPermutation() || format.batchRank() > 0))
      refuse("a slice cannot have blocks or batch levels");
  } catch (const Error &error) {
    return op->emitError() << error.what() << ", in " << type;
  }
  return success();
}

} // namespace

LogicalResult checkSupport(ModuleOp module, const CompileOptions &) {
  Operation *current = nullptr;
  auto verdict = [](LogicalResult result) {
    return failed(result) ? WalkResult::interrupt() : WalkResult::advance();
  };
  auto checkEncoding = [&](sparse::EncodingAttr encoding) {
    return encoding.checkSupported([&] { return current->emitError(); });
  };
  AttrTypeWalker walker;
  walker.addWalk([&](sparse::EncodingAttr encoding) { return verdict(checkEncoding(encoding)); });
  walker.addWalk([&](RankedTensorType type) {
    sparse::EncodingAttr encoding = sparse::encodingOf(type);
    return verdict(success(!encoding || (succeeded(checkEncoding(encoding)) &&
                                         succeeded(checkTensor(current, type, encoding)))));
  });
  auto isBad = [&](auto element) { return walker.walk(element).wasInterrupted(); };
  return failure(module
                     .walk<WalkOrder::PreOrder>([&](Operation *op) {
                       current = op;
                       bool refused = llvm::any_of(op->getResultTypes(), isBad) ||
                                      isBad(op->getAttrDictionary());
                       for (Region &region : op->getRegions())
                         for (Block &block : region)
                           refused = refused || llvm::any_of(block.getArgumentTypes(), isBad);
                       return verdict(failure(refused));
                     })
                     .wasInterrupted());
}

} // namespace tenuis
