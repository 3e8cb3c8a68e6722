// Runs passes on MLIR files, as mlir-opt does, with Tenuis's sparse_tensor dialect.

#include "dialect/Registry.h"
#include "lower/Pipeline.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tenuis::registerDialects(registry);
  tenuis::registerPasses();
  mlir::registerTransformsPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Tenuis pass driver\n", registry));
}
