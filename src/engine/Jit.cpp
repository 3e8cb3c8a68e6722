#include "engine/Jit.h"

#include "abi/Generated.h"
#include "format/Fail.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <dlfcn.h>

#if defined(__x86_64__)
extern "C" void __extendhfsf2(), __truncsfhf2(), __truncdfhf2();
#endif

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

/// The conversions of float16 that code may call. A libgcc older than 12 lacks them, so the wheel
/// has copies, which no search of a library would find.
SymbolMap halfConversions([[maybe_unused]] ExecutionSession &session) {
  SymbolMap symbols;
#if defined(__x86_64__)
  auto add = [&](const char *name, void (*function)()) {
    symbols[session.intern(name)] = {ExecutorAddr::fromPtr(function),
                                     llvm::JITSymbolFlags::Exported};
  };
  add("__extendhfsf2", __extendhfsf2);
  add("__truncsfhf2", __truncsfhf2);
  add("__truncdfhf2", __truncdfhf2);
#endif
  return symbols;
}

/// Notes where the linker puts the instructions. All executable sections lie side by side.
class InstructionFinder : public ObjectLinkingLayer::Plugin {
public:
  explicit InstructionFinder(ExecutorAddrRange &found) : found_(found) {}

  void modifyPassConfig(MaterializationResponsibility &, llvm::jitlink::LinkGraph &,
                        llvm::jitlink::PassConfiguration &passes) override {
    passes.PostAllocationPasses.emplace_back([this](llvm::jitlink::LinkGraph &graph) {
      for (const llvm::jitlink::Section &section : graph.sections())
        if ((section.getMemProt() & MemProt::Exec) != MemProt::None && !section.empty())
          include(llvm::jitlink::SectionRange(section).getRange());
      return llvm::Error::success();
    });
  }
  llvm::Error notifyFailed(MaterializationResponsibility &) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(JITDylib &, ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(JITDylib &, ResourceKey, ResourceKey) override {}

private:
  void include(ExecutorAddrRange range) {
    found_.Start = found_.empty() ? range.Start : std::min(found_.Start, range.Start);
    found_.End = std::max(found_.End, range.End);
  }

  ExecutorAddrRange &found_;
};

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
  ExecutorAddrRange instructions;

  State() {
    linker.addPlugin(std::make_shared<InstructionFinder>(instructions));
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
  JITDylib &builtIns = state_->session.createBareJITDylib("built-ins");
  llvm::cantFail(builtIns.define(absoluteSymbols(halfConversions(state_->session))));
  state_->library.addToLinkOrder(builtIns);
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

std::span<const std::byte> LoadedCode::instructions() const {
  return {state_->instructions.Start.toPtr<const std::byte *>(), state_->instructions.size()};
}

void *LoadedCode::address(std::string_view name) const {
  llvm::Expected<ExecutorSymbolDef> symbol = state_->session.lookup({&state_->library}, name);
  if (symbol)
    return symbol->getAddress().toPtr<void *>();
  std::string cause = llvm::toString(symbol.takeError());
  refuse("cannot link the program: ", state_->linkErrors.empty() ? cause : state_->linkErrors);
}

} // namespace tenuis
