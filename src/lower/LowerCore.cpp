// Lowers the core dialects to branches and to the ops that have a counterpart in LLVM's dialect.
//
// Each of MLIR's passes runs only if the module has an op for it: a kernel from the notation needs
// few, and their set-up would otherwise be much of its compile time.

#include "lower/Stages.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace tenuis {

using namespace mlir;

namespace {

using Test = function_ref<bool(Operation *)>;

bool hasOp(ModuleOp module, Test test) {
  return module
      .walk(
          [&](Operation *op) { return test(op) ? WalkResult::interrupt() : WalkResult::advance(); })
      .wasInterrupted();
}

template <typename Dialect>
bool isIn(Operation *op) {
  return isa_and_nonnull<Dialect>(op->getDialect());
}

LogicalResult runIfNeeded(ModuleOp module, Test test,
                          function_ref<std::unique_ptr<Pass>()> create) {
  if (!hasOp(module, test))
    return success();
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  passes.addPass(create());
  return passes.run(module);
}

LogicalResult lowerLinalg(ModuleOp module) {
  return rewriteEach(module, isOneOf<linalg::LinalgOp>, [](Operation *op) {
    IRRewriter rewriter(op);
    auto loops = linalg::linalgOpToLoops(rewriter, cast<linalg::LinalgOp>(op));
    if (failed(loops))
      refuse("this linalg op cannot be turned into loops");
    op->erase();
  });
}

/// The emitter's vector ops convert to LLVM's dialect directly.
bool isCompositeVectorOp(Operation *op) {
  auto isMatrix = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && vector.getRank() != 1;
  };
  return isIn<vector::VectorDialect>(op) &&
         (!isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
               vector::BroadcastOp, vector::ShuffleOp, vector::ExtractOp, vector::FromElementsOp,
               vector::ExpandLoadOp, vector::GatherOp, vector::BitCastOp, vector::PrintOp>(op) ||
          llvm::any_of(op->getOperandTypes(), isMatrix) ||
          llvm::any_of(op->getResultTypes(), isMatrix));
}

LogicalResult lowerVectors(ModuleOp module) {
  auto printsVector = [](Operation *op) {
    return isa<vector::PrintOp>(op) &&
           llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>);
  };
  if (!hasOp(module, isCompositeVectorOp) && !hasOp(module, printsVector))
    return success();
  if (failed(runIfNeeded(module, isIn<vector::VectorDialect>,
                         [] { return createConvertVectorToSCFPass(); })))
    return failure();
  RewritePatternSet patterns(module.getContext());
  vector::populateVectorToVectorCanonicalizationPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(patterns, vector::VectorContractLowering::Dot);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorTransposeLoweringPatterns(patterns,
                                                  vector::VectorTransposeLowering::EltWise);
  vector::populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  (void)applyPatternsGreedily(module, std::move(patterns));
  return success();
}

} // namespace

LogicalResult lowerCore(ModuleOp module, const CompileOptions &options) {
  auto run = [&](Test test, function_ref<std::unique_ptr<Pass>()> create) {
    return succeeded(runIfNeeded(module, test, create));
  };
  return success(
      succeeded(lowerLinalg(module)) && succeeded(lowerVectors(module)) &&
      run(isOneOf<memref::ReallocOp>, [] { return memref::createExpandReallocPass(); }) &&
      run(isOneOf<memref::ReshapeOp>, [] { return memref::createExpandOpsPass(); }) &&
      run(isOneOf<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp>,
          [] { return memref::createExpandStridedMetadataPass(); }) &&
      run(isIn<affine::AffineDialect>, [] { return createLowerAffinePass(); }) &&
      run(isIn<complex::ComplexDialect>, [] { return createConvertComplexToStandardPass(); }) &&
      run(isOneOf<math::IPowIOp>, [] { return createConvertMathToFuncs(); }) &&
      run(isOneOf<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>,
          [] { return arith::createArithExpandOpsPass(); }) &&
      (!options.checksBounds || succeeded(checkBounds(module))) &&
      run(isIn<scf::SCFDialect>, [] { return createSCFToControlFlowPass(); }));
}

} // namespace tenuis
