#include "engine/Compilation.h"

#include "dialect/Registry.h"
#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "engine/Nesting.h"
#include "format/Fail.h"
#include "runtime/Interrupt.h"
#include "runtime/Thresholds.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

namespace tenuis {

using namespace mlir;

namespace {

/// Debian's MLIR has no assertions, so the tests set this to catch a pass that leaves bad IR.
bool verifiesEachPass() {
  static const bool isSet = std::getenv("TENUIS_VERIFY") != nullptr;
  return isSet;
}

} // namespace

Compilation::Compilation(Target target, CompileOptions options)
    : target_(std::move(target)), options_(options), context_(MLIRContext::Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  registerTranslations(registry);
  context_.appendDialectRegistry(registry);
  context_.loadAllAvailableDialects();
  context_.printOpOnDiagnostic(verifiesEachPass());
}

Compilation::~Compilation() = default;

notation::Interface Compilation::translate(const notation::Program &program,
                                           const notation::Signature &signature, StringRef name) {
  module_ = ModuleOp::create(UnknownLoc::get(&context_));
  notation::Interface interface = notation::translate(program, signature, *module_, name);
  if (verifiesEachPass() && failed(verify(*module_)))
    throwDiagnostics();
  return interface;
}

void Compilation::parse(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    fail(Error::Kind::File, path, ": cannot read the file: ", file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  refuseDeepNesting(text, path);
  sources_.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, path), {});
  module_ = parseSourceFile<ModuleOp>(sources_, &context_);
  if (!module_)
    throwDiagnostics();
}

void Compilation::run(void (*addPasses)(OpPassManager &, const CompileOptions &)) {
  PassManager passes(&context_);
  passes.enableVerifier(verifiesEachPass());
  addPasses(passes, options_);
  if (failed(passes.run(*module_)))
    throwDiagnostics();
}

std::string Compilation::key() const {
  return concat(target_.cpu(), "\n", target_.features(), "\n", options_.key(), "\n",
                thresholds.str(), "\n", text(/*withLocations=*/true));
}

std::string Compilation::sparsify() {
  std::string plans;
  options_.explanation = &plans;
  run(addSparsification);
  options_.explanation = nullptr;
  return plans;
}

std::string Compilation::text(bool withLocations) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module().print(stream, OpPrintingFlags().enableDebugInfo(withLocations));
  return text + "\n";
}

std::string Compilation::generate(CodeForm form, Amendment amend) {
  run(addLowering);
  std::string code = generateCode(*module_, target_, form, amend);
  if (code.empty())
    throwDiagnostics();
  return code;
}

void Compilation::throwDiagnostics() const {
  stopIfInterrupted();
  StringRef text = StringRef(diagnostics_).rtrim();
  text.consume_front("<unknown>:0: error: ");
  refuse(text.str());
}

} // namespace tenuis
