// Runs passes on MLIR files, as mlir-opt does, with Tenuis's sparse_tensor dialect.

#include "dialect/Registry.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  tenuis::registerDialects(registry);
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Tenuis pass driver\n", registry));
}
