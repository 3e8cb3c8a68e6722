// Runs passes on MLIR files, as mlir-opt does, with Tenuis's sparse_tensor dialect.

#include "dialect/Registry.h"
#include "engine/Nesting.h"
#include "lower/Pipeline.h"
#include "tenuis/error.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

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

/// MLIR's own driver would parse the file before it could be checked.
LogicalResult transform(const std::string &inputPath, const std::string &outputPath,
                        DialectRegistry &registry, const MlirOptMainConfig &config) {
  using tenuis::Error;
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> input = openInputFile(inputPath, &problem);
  if (!input)
    throw Error(Error::Kind::File, problem);
  if (!isBytecode(*input))
    tenuis::refuseDeepNesting(input->getBuffer(), inputPath);
  std::unique_ptr<llvm::ToolOutputFile> output = openOutputFile(outputPath, &problem);
  if (!output)
    throw Error(Error::Kind::File, problem);
  if (failed(MlirOptMain(output->os(), std::move(input), registry, config)))
    return failure();
  output->keep();
  return success();
}

} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  tenuis::registerDialects(registry);
  tenuis::registerPasses();
  registerCorePasses();
  auto [input, output] = registerAndParseCLIOptions(argc, argv, "Tenuis pass driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM stackTraces(argc, argv);
  try {
    return asMainReturnCode(transform(input, output, registry, config));
  } catch (const tenuis::Error &error) {
    llvm::errs() << "tenuis-opt: error: " << error.what() << "\n";
    return EXIT_FAILURE;
  }
}
