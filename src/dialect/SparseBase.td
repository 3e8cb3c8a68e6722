// The sparse_tensor dialect itself.

#ifndef TENUIS_SPARSE_BASE
#define TENUIS_SPARSE_BASE

include "mlir/IR/OpBase.td"

def SparseTensorDialect : Dialect {
  let name = "sparse_tensor";
  let cppNamespace = "::tenuis::sparse";
  let summary = "Tensors whose type says how they are stored";
  let description = [{
    A ranked tensor with a `#sparse_tensor.encoding` is sparse. Its *dimensions* are the axes that
    a program sees, and its *levels* are the axes of its storage. The text form is that of MLIR 22.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    /// Reads the op names of 2022.
    std::optional<ParseOpHook> getParseOperationHook(::llvm::StringRef name) const override;

  private:
    void registerAttributes();
    void registerTypes();
    void registerOps();
  }];
}

#endif
