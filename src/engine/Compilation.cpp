#include "engine/Compilation.h"

#include "dialect/Registry.h"
#include "dialect/SparseTensor.h"
#include "dialect/Tenuis.h"
#include "format/Fail.h"
#include "runtime/Thresholds.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <sys/mman.h>

namespace tenuis {

using namespace mlir;

namespace {

/// Debian's MLIR has no assertions, so the tests set this to catch a pass that leaves bad IR.
bool verifiesEachPass() {
  static const bool isSet = std::getenv("TENUIS_VERIFY") != nullptr;
  return isSet;
}

/// LLVM ends the process when an allocation fails, so it is not started at the edge of a limit.
Target withRoomToCompile(Target target) {
  constexpr size_t room = size_t{64} << 20;
  void *probe = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED)
    fail(Error::Kind::Memory, "out of memory: compiling needs ", room >> 20, " MiB");
  munmap(probe, room);
  return target;
}

/// MLIR's parser recurses at each bracket, and would overrun the stack.
void refuseDeepNesting(StringRef text, const std::string &path) {
  constexpr size_t deepest = 1000;
  std::string open;
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.substr(at);
    if (rest.starts_with("//")) {
      at += rest.take_until([](char c) { return c == '\n' || c == '\r'; }).size();
    } else if (rest.starts_with("\"")) {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (rest.starts_with("->") || rest.starts_with("<=")) {
      ++at;
    } else if (StringRef("([{<").contains(text[at])) {
      open.push_back(text[at]);
    } else if (!open.empty() && StringRef(open.back() == '<' ? ")]}>" : ")]}").contains(text[at])) {
      open.pop_back();
    }
    if (open.size() > deepest)
      refuse(path, ":", text.take_front(at).count('\n') + 1,
             ": too many brackets inside each other; the limit is ", deepest);
  }
}

} // namespace

Compilation::Compilation(Target target, CompileOptions options)
    : target_(withRoomToCompile(std::move(target))), options_(options),
      context_(MLIRContext::Threading::DISABLED) {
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
  StringRef text = StringRef(diagnostics_).rtrim();
  text.consume_front("<unknown>:0: error: ");
  refuse(text.str());
}

} // namespace tenuis
