// Runs passes on MLIR files, as mlir-opt does, with Tenuis's sparse_tensor dialect.

#include "dialect/Registry.h"
#include "lower/Pipeline.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

namespace {

using namespace mlir;

/// One by one, since MLIR's functions that register whole families link its own sparse dialect.
void registerCorePasses() {
  registerTransformsPasses();

  registerLinalgGeneralizeNamedOpsPass();
  registerLinalgElementwiseOpFusionPass();
  registerConvertElementwiseToLinalgPass();
  registerConvertLinalgToLoopsPass();
  bufferization::registerEmptyTensorToAllocTensorPass();
  bufferization::registerOneShotBufferizePass();
  arith::registerArithExpandOpsPass();
  memref::registerExpandOpsPass();
  memref::registerExpandReallocPass();
  memref::registerExpandStridedMetadataPass();

  registerConvertBufferizationToMemRefPass();
  registerConvertComplexToStandardPass();
  registerConvertComplexToLibm();
  registerConvertMathToLibmPass();
  registerConvertVectorToSCF();
  registerLowerAffinePass();
  registerSCFToControlFlowPass();

  registerArithToLLVMConversionPass();
  registerConvertComplexToLLVMPass();
  registerConvertControlFlowToLLVMPass();
  registerConvertFuncToLLVMPass();
  registerConvertIndexToLLVMPass();
  registerConvertMathToLLVMPass();
  registerConvertVectorToLLVMPass();
  registerFinalizeMemRefToLLVMConversionPass();
  registerUBToLLVMConversionPass();
  registerReconcileUnrealizedCastsPass();
}

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  tenuis::registerDialects(registry);
  tenuis::registerPasses();
  registerCorePasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "Tenuis pass driver\n", registry));
}
