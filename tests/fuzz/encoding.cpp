// What stands between the braces of an encoding in MLIR. What is accepted must read back from its
// own text.

#include "Fuzz.h"
#include "dialect/SparseTensor.h"
#include "format/Fail.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"

using namespace tenuis;

void fuzz(std::string_view input) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<sparse::SparseTensorDialect>();
  context.getDiagEngine().registerHandler([](mlir::Diagnostic &) {});
  mlir::Attribute encoding =
      mlir::parseAttribute(concat("#sparse_tensor.encoding<{", input, "}>"), &context);
  if (!encoding)
    return;
  std::string text;
  llvm::raw_string_ostream(text) << encoding;
  if (mlir::parseAttribute(text, &context) != encoding)
    fail(Error::Kind::Internal, text, " does not read back");
}
