// Gives the dense tensors buffers, by MLIR's one-shot bufferization.
//
// Expects: no sparse tensor or op is left.

#include "dialect/SparseTensor.h"
#include "lower/Stages.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;
using namespace mlir::bufferization;

namespace {

bool hasTensors(TypeRange types) { return llvm::any_of(types, llvm::IsaPred<TensorType>); }

/// Whether each tensor merely wraps a buffer, as in all that the notation generates.
bool needsNoAnalysis(ModuleOp module) {
  auto findOther = [](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    auto wrapped = op->getNumOperands() ? op->getOperand(0).getDefiningOp<ToTensorOp>() : nullptr;
    bool unwraps =
        wrapped &&
        (isa<DeallocTensorOp>(op) ||
         (isa<ToBufferOp>(op) && op->getResult(0).getType() == wrapped.getBuffer().getType()));
    bool isOther =
        function ? hasTensors(function.getArgumentTypes()) || hasTensors(function.getResultTypes())
                 : !unwraps && !isa<ToTensorOp>(op) &&
                       (hasTensors(op->getOperandTypes()) || hasTensors(op->getResultTypes()));
    return isOther ? WalkResult::interrupt() : WalkResult::advance();
  };
  return !module.walk(findOther).wasInterrupted();
}

void unwrapTensors(ModuleOp module) {
  SmallVector<ToTensorOp> tensors;
  module.walk([&](ToTensorOp op) { tensors.push_back(op); });
  for (ToTensorOp tensor : tensors) {
    for (Operation *user : llvm::make_early_inc_range(tensor->getUsers())) {
      OpBuilder b(user);
      if (isa<DeallocTensorOp>(user))
        memref::DeallocOp::create(b, user->getLoc(), tensor.getBuffer());
      else
        user->getResult(0).replaceAllUsesWith(tensor.getBuffer());
      user->erase();
    }
    tensor.erase();
  }
}

/// Scalar ops apply to whole tensors too, but only linalg's form of that can be bufferized.
LogicalResult mapScalarOps(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !OpTrait::hasElementwiseMappableTraits(op) || isa<BufferizableOpInterface>(op) ||
           !hasTensors(op->getResultTypes());
  });
  RewritePatternSet patterns(module.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  DenseSet<Operation *> written;
  module.walk([&](linalg::GenericOp op) { written.insert(op); });
  if (failed(applyPartialConversion(module, target, std::move(patterns))))
    return failure();
  // The patterns reuse an operand as the output, but a program frees operand and result apart.
  module.walk([&](linalg::GenericOp op) {
    if (written.contains(op))
      return;
    OpBuilder b(op);
    for (OpOperand &output : op.getDpsInitsMutable())
      if (llvm::is_contained(op.getInputs(), output.get()))
        output.set(tensor::EmptyOp::create(b, op.getLoc(),
                                           tensor::getMixedSizes(b, op.getLoc(), output.get()),
                                           getElementTypeOrSelf(output.get())));
  });
  return success();
}

void prepare(ModuleOp module) {
  module.walk([](tensor::EmptyOp op) {
    OpBuilder b(op);
    replaceOp(
        op, AllocTensorOp::create(b, op.getLoc(), op.getType(), op.getDynamicSizes()).getResult());
  });
  // An external function is taken to write its arguments, and would get copies that nobody frees.
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isExternal() && function.getName().starts_with("printMemref"))
      for (unsigned argument = 0; argument < function.getNumArguments(); ++argument)
        if (isa<TensorType>(function.getArgumentTypes()[argument]))
          function.setArgAttr(argument, BufferizationDialect::kBufferAccessAttrName,
                              StringAttr::get(module.getContext(), "read"));
}

} // namespace

LogicalResult bufferize(ModuleOp module, const CompileOptions &) {
  WalkResult leftover = module.walk<WalkOrder::PreOrder>([](Operation *op) {
    if (!touchesSparse(op) && !isa_and_nonnull<sparse::SparseTensorDialect>(op->getDialect()))
      return WalkResult::advance();
    op->emitOpError(isa<sparse::UnaryOp, sparse::BinaryOp, sparse::ReduceOp, sparse::SelectOp>(op)
                        ? "must lie in a linalg op that has a sparse operand and one output"
                        : "must be lowered before bufferization");
    return WalkResult::interrupt();
  });
  if (leftover.wasInterrupted())
    return failure();
  eraseDeadOps(module);
  if (needsNoAnalysis(module)) {
    unwrapTensors(module);
    return success();
  }

  if (failed(mapScalarOps(module)))
    return failure();
  prepare(module);
  OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  options.unknownTypeConverterFn = [](TensorType type, Attribute space,
                                      const BufferizationOptions &) {
    return getMemRefTypeWithStaticIdentityLayout(type, space);
  };
  // Without an alignment, a buffer is its block, so it can be grown and handed to the runtime.
  options.bufferAlignment = 0;
  BufferizationState state;
  return runOneShotModuleBufferize(module, options, state);
}

} // namespace tenuis
