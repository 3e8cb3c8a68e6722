#include "engine/Jit.h"

#include "abi/Generated.h"
#include "format/Fail.h"

#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

namespace tenuis {

using namespace llvm::orc;

namespace {

constexpr const char *vectorMathLibrary = "libmvec.so.1";

template <typename T>
T valueOf(llvm::Expected<T> result) {
  if (!result)
    refuse(llvm::toString(result.takeError()));
  return std::move(*result);
}

} // namespace

const char *runtimeLibraryPath() {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&tenuis_rt_failed), &library);
  return library.dli_fname;
}

bool hasVectorMath() {
  static void *const library = dlopen(vectorMathLibrary, RTLD_NOW);
  return library && dlsym(library, "_ZGVeN8v_log1p");
}

struct LoadedCode::State {
  ExecutionSession session{valueOf(SelfExecutorProcessControl::Create())};
  ObjectLinkingLayer linker{session};
  JITDylib &library = session.createBareJITDylib("program");
  std::string linkErrors;

  State() {
    session.setErrorReporter(
        [this](llvm::Error error) { linkErrors += llvm::toString(std::move(error)); });
  }
  State(const State &) = delete;
  State &operator=(const State &) = delete;
  ~State() { llvm::consumeError(session.endSession()); }
};

LoadedCode::LoadedCode(std::string_view object, std::span<const std::string> libraries)
    : state_(std::make_unique<State>()) {
  auto search = [&](const char *path) {
    state_->library.addGenerator(valueOf(DynamicLibrarySearchGenerator::Load(path, '\0')));
  };
  for (const std::string &path : libraries)
    search(path.c_str());
  // The runtime may have been loaded privately, as under Python, so it is searched by its path.
  search(runtimeLibraryPath());
  if (hasVectorMath())
    search(vectorMathLibrary);
  if (llvm::Error error =
          state_->linker.add(state_->library, llvm::MemoryBuffer::getMemBufferCopy(object)))
    refuse(llvm::toString(std::move(error)));
}

LoadedCode::~LoadedCode() = default;

void *LoadedCode::address(std::string_view name) const {
  llvm::Expected<ExecutorSymbolDef> symbol = state_->session.lookup({&state_->library}, name);
  if (symbol)
    return symbol->getAddress().toPtr<void *>();
  std::string cause = llvm::toString(symbol.takeError());
  refuse("cannot link the program: ", state_->linkErrors.empty() ? cause : state_->linkErrors);
}

} // namespace tenuis
