// Refuses what the dialect can spell but no stage can store.
//
// Ensures: every encoding has a `tenuis::Encoding`, and every sparse element a runtime type,
// and ops name only levels and buffers that exist.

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

/// Requests for parts that a tensor lacks, which MLIR's verifier, and so ours, lets through.
LogicalResult checkLevels(Operation *op) {
  auto levelOf = [](auto view) {
    return sparse::encodingOf(view.getTensor().getType()).getLvlTypes()[view.getLevel()];
  };
  if (auto view = dyn_cast<sparse::PositionsOp>(op); view && !levelOf(view).hasPositions())
    return op->emitError() << "level " << view.getLevel() << " is " << levelOf(view).str()
                           << ", so it has no positions";
  if (auto view = dyn_cast<sparse::CoordinatesOp>(op); view && !levelOf(view).hasCoordinates())
    return op->emitError() << "level " << view.getLevel() << " is " << levelOf(view).str()
                           << ", so it has no coordinates";
  if (auto space = dyn_cast<sparse::ExtractIterationSpaceOp>(op)) {
    unsigned rank = space.getType().getEncoding().getLvlRank();
    if (space.getHiLvl() > rank)
      return op->emitError() << "the space ends at level " << space.getHiLvl() - 1
                             << ", but the tensor's last is " << rank - 1;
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
                       return verdict(failure(refused || failed(checkLevels(op))));
                     })
                     .wasInterrupted());
}

} // namespace tenuis
