#include "engine/RunProgram.h"

#include "abi/Call.h"
#include "abi/Enter.h"
#include "engine/Compilation.h"
#include "engine/Exhaustion.h"
#include "engine/Jit.h"
#include "format/Fail.h"

namespace tenuis {

using namespace mlir;

namespace {

constexpr StringLiteral starter = "tenuis_start";

/// Adds a function that calls the entry and drops its results, whatever their types.
void addStarter(ModuleOp module, const std::string &path, StringRef name) {
  auto entry = module.lookupSymbol<FunctionOpInterface>(name);
  if (!entry || entry.isExternal())
    refuse(path, ": there is no function '", name.str(), "' to run; name another with -e");
  if (entry.getNumArguments() != 0)
    refuse(path, ": the function '", name.str(), "' takes arguments, so it cannot be run");
  ImplicitLocOpBuilder b = ImplicitLocOpBuilder::atBlockEnd(entry.getLoc(), module.getBody());
  b.setInsertionPointToEnd(
      func::FuncOp::create(b, starter, b.getFunctionType({}, {})).addEntryBlock());
  if (auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*entry))
    LLVM::CallOp::create(b, lowered, ValueRange());
  else
    func::CallOp::create(b, name, entry.getResultTypes());
  func::ReturnOp::create(b);
}

std::string objectFor(const std::string &path, const RunOptions &options) {
  Target target;
  target.requireRunnable();
  Compilation compilation(target, {.plan = target.planOptions(),
                                   .distribute = options.distribute,
                                   .useRuntimeLibrary = options.useRuntimeLibrary});
  compilation.parse(path);
  addStarter(compilation.module(), path, options.entry);
  compilation.sparsify();
  return compilation.generate(CodeForm::Object);
}

} // namespace

void runProgram(const std::string &path, const RunOptions &options) {
  std::unique_ptr<LoadedCode> code;
  void (*start)() = nullptr;
  withinMemory([&] {
    auto loaded = std::make_unique<LoadedCode>(objectFor(path, options), options.sharedLibraries);
    start = loaded->function<void (*)()>(starter);
    code = std::move(loaded);
  });
  Call call(Call::Scope::Program);
  enter(start);
  call.throwIfFailed();
}

} // namespace tenuis
