// Converts what is left to LLVM's dialect.
//
// Expects: no structured control flow.
// Ensures: LLVM's dialect alone, which calls only the C library and `libtenuis_runtime`.

#include "dialect/Tenuis.h"
#include "lower/Stages.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tenuis {

using namespace mlir;

namespace {

struct ViewLowering : ConvertOpToLLVMPattern<ir::ViewOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult matchAndRewrite(ir::ViewOp op, OpAdaptor operands,
                                ConversionPatternRewriter &b) const override {
    Location at = op.getLoc();
    auto view = MemRefDescriptor::poison(b, at, typeConverter->convertType(op.getType()));
    view.setAllocatedPtr(b, at, operands.getOwner());
    view.setAlignedPtr(b, at, operands.getData());
    view.setConstantOffset(b, at, 0);
    view.setSize(b, at, 0, operands.getSize());
    view.setConstantStride(b, at, 0, 1);
    b.replaceOp(op, {view});
    return success();
  }
};

struct PointersLowering : ConvertOpToLLVMPattern<ir::PointersOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult matchAndRewrite(ir::PointersOp op, OpAdaptor operands,
                                ConversionPatternRewriter &b) const override {
    MemRefDescriptor buffer(operands.getBuffer());
    b.replaceOp(op,
                {buffer.allocatedPtr(b, op.getLoc()),
                 buffer.bufferPtr(b, op.getLoc(), *getTypeConverter(), op.getBuffer().getType())});
    return success();
  }
};

/// The tests of a number's class that MLIR has no pattern for.
template <typename Op, llvm::FPClassTest Class>
struct ClassLowering : ConvertOpToLLVMPattern<Op> {
  using ConvertOpToLLVMPattern<Op>::ConvertOpToLLVMPattern;

  LogicalResult matchAndRewrite(Op op, typename Op::Adaptor operands,
                                ConversionPatternRewriter &b) const override {
    b.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(), operands.getOperand(), Class);
    return success();
  }
};

/// LLVM has no intrinsic for these, or MLIR would expand them in a way that loses digits.
bool needsMathLibrary(Operation *op) {
  return isa<math::Log1pOp, math::ExpM1Op, math::ErfOp, math::ErfcOp, math::CbrtOp, math::AsinhOp,
             math::AcoshOp, math::AtanhOp>(op);
}

LogicalResult callMathLibrary(ModuleOp module) {
  if (!module.walk([](Operation *op) { return WalkResult(failure(needsMathLibrary(op))); })
           .wasInterrupted())
    return success();
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) { return !needsMathLibrary(op); });
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return applyPartialConversion(module, target, std::move(patterns));
}

LogicalResult convertOps(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter types(context);
  RewritePatternSet patterns(context);
  patterns.add<ViewLowering, PointersLowering, ClassLowering<math::IsInfOp, llvm::fcInf>,
               ClassLowering<math::IsNormalOp, llvm::fcNormal>>(types);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  cf::populateAssertToLLVMConversionPattern(types, patterns);
  index::populateIndexToLLVMConversionPatterns(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  populateComplexToLLVMConversionPatterns(types, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);

  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp, ir::ParallelOp, ir::YieldOp>();
  ConversionConfig config;
  config.allowPatternRollback = false;
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts, left;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts, &left);
  return left.empty() ? success()
                      : left.front().emitError("this value has no counterpart in LLVM's dialect");
}

} // namespace

LogicalResult convertToLlvm(ModuleOp module, const CompileOptions &options) {
  if (options.plan.hasVectorMath)
    callVectorMath(module, options.plan.vectorBits);
  if (failed(callMathLibrary(module)) || failed(convertOps(module)))
    return failure();
  outlineWorkers(module);
  propagateFailures(module);
  return success();
}

} // namespace tenuis
