// Tells MLIR's bufferization that `tenuis.writable` writes its tensor in place.

#include "dialect/Tenuis.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace tenuis::ir {

using namespace mlir;
using namespace mlir::bufferization;

namespace {

struct WritableModel : BufferizableOpInterface::ExternalModel<WritableModel, WritableOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &, const AnalysisState &) const {
    return true;
  }

  bool bufferizesToMemoryWrite(Operation *, OpOperand &, const AnalysisState &) const {
    return true;
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &, const AnalysisState &) const {
    return {{op->getResult(0), BufferRelation::Equivalent}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value value, const BufferizationOptions &,
                                          const BufferizationState &, SmallVector<Value> &) const {
    return cast<BufferLikeType>(
        getMemRefTypeWithStaticIdentityLayout(cast<TensorType>(value.getType())));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options, BufferizationState &state) const {
    auto writable = cast<WritableOp>(op);
    FailureOr<Value> buffer = getBuffer(rewriter, writable.getTensor(), options, state);
    auto contiguous = cast<MemRefType>(getMemRefTypeWithStaticIdentityLayout(writable.getType()));
    if (succeeded(buffer) && buffer->getType() != contiguous)
      buffer = castOrReallocMemRefValue(rewriter, *buffer, contiguous, options);
    if (failed(buffer))
      return failure();
    replaceOpWithBufferizedValues(rewriter, op, *buffer);
    return success();
  }
};

} // namespace

void registerBufferization(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TenuisDialect *) {
    WritableOp::attachInterface<WritableModel>(*context);
  });
}

} // namespace tenuis::ir
