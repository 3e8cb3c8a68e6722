#include "engine/Target.h"

#include "format/Fail.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <map>

namespace tenuis {

namespace {

struct Host {
  llvm::Triple triple{llvm::sys::getProcessTriple()};
  const llvm::Target *backend = nullptr;
  std::map<std::string, bool> features;

  static const Host &get() {
    static const Host host = [] {
      llvm::InitializeNativeTarget();
      llvm::InitializeNativeTargetAsmPrinter();
      Host found;
      std::string problem;
      found.backend = llvm::TargetRegistry::lookupTarget(found.triple, problem);
      if (!found.backend)
        fail(Error::Kind::Internal, "LLVM cannot generate code for this machine: ", problem);
      for (const auto &feature : llvm::sys::getHostCPUFeatures())
        found.features[feature.first().str()] = feature.second;
      return found;
    }();
    return host;
  }
};

} // namespace

std::string chosenCpu() {
  const char *chosen = std::getenv("TENUIS_CPU");
  return chosen && *chosen ? chosen : "native";
}

Target::Target(std::string cpu)
    : origin_(cpu.empty() ? " in TENUIS_CPU" : ""),
      cpu_(cpu.empty() ? chosenCpu() : std::move(cpu)) {
  const Host &host = Host::get();
  bool isHost = cpu_ == "native";
  if (isHost) {
    cpu_ = llvm::sys::getHostCPUName();
    for (const auto &[name, isPresent] : host.features)
      features_ += concat(features_.empty() ? "" : ",", isPresent ? "+" : "-", name);
  }
  using Info = std::unique_ptr<llvm::MCSubtargetInfo>;
  if (!Info(host.backend->createMCSubtargetInfo(host.triple, "", ""))->isCPUStringValid(cpu_))
    refuse("unknown CPU '", cpu_, "'", origin_, "; use one of LLVM's names, such as x86-64-v3");

  Info info(host.backend->createMCSubtargetInfo(host.triple, cpu_, features_));
  std::vector<llvm::SubtargetFeatureKV> enabled = info->getEnabledProcessorFeatures();
  auto has = [&](llvm::StringRef name) {
    return llvm::any_of(enabled, [&](const auto &feature) { return name == feature.Key; });
  };
  if (host.triple.isX86() && !has("64bit"))
    refuse("the CPU '", cpu_, "'", origin_, " cannot run 64-bit code");
  for (const auto &[name, isPresent] : host.features)
    if (!isHost && !isPresent && has(name))
      missing_ = name;
  if (has("avx512vl") && has("avx512bw") && has("avx512dq"))
    vectorBits_ = 512;
  else if (has("avx2"))
    vectorBits_ = 256;
  vectorRegisters_ = vectorBits_ == 512 || host.triple.isAArch64() ? 32 : 16;
}

PlanOptions Target::planOptions() const {
  return {.vectorBits = vectorBits_, .vectorRegisters = vectorRegisters_, .useThreads = true};
}

std::unique_ptr<llvm::TargetMachine> Target::createMachine() const {
  const Host &host = Host::get();
  return std::unique_ptr<llvm::TargetMachine>(host.backend->createTargetMachine(
      host.triple, cpu_, features_, llvm::TargetOptions(), llvm::Reloc::PIC_, std::nullopt,
      llvm::CodeGenOptLevel::Default));
}

void Target::requireRunnable() const {
  if (!missing_.empty())
    refuse("code for the CPU '", cpu_, "'", origin_, " cannot run on this machine, which lacks ",
           missing_);
}

} // namespace tenuis
