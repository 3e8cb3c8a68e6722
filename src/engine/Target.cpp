#include "engine/Target.h"

#include "format/Fail.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <array>
#include <map>

namespace tenuis {

struct Target::Architecture {
  llvm::Triple triple;
  const llvm::Target *backend;

  explicit Architecture(const std::string &name) : triple(name) {
    if (triple.isAArch64()) {
      LLVMInitializeAArch64TargetInfo();
      LLVMInitializeAArch64Target();
      LLVMInitializeAArch64TargetMC();
      LLVMInitializeAArch64AsmPrinter();
    } else {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86Target();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86AsmPrinter();
    }
    std::string problem;
    backend = llvm::TargetRegistry::lookupTarget(triple, problem);
    if (!backend)
      fail(Error::Kind::Internal, "LLVM cannot generate code for ", name, ": ", problem);
  }

  /// The host's, and the other one. LLVM's registries take no lock, so both are entered at once.
  static const std::array<Architecture, 2> &all() {
    static const std::array both = [] {
      Architecture host(llvm::sys::getProcessTriple());
      return std::array{host, Architecture(host.triple.isAArch64() ? "x86_64-unknown-linux-gnu"
                                                                   : "aarch64-unknown-linux-gnu")};
    }();
    return both;
  }

  [[nodiscard]] std::unique_ptr<llvm::MCSubtargetInfo>
  describe(llvm::StringRef cpu = "", llvm::StringRef features = "") const {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        backend->createMCSubtargetInfo(triple, cpu, features));
  }
};

namespace {

const std::map<std::string, bool> &hostFeatures() {
  static const auto features = [] {
    std::map<std::string, bool> found;
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      found[feature.first().str()] = feature.second;
    return found;
  }();
  return features;
}

} // namespace

std::string chosenCpu() {
  const char *chosen = std::getenv("TENUIS_CPU");
  return chosen && *chosen ? chosen : "native";
}

Target::Target(std::string cpu)
    : origin_(cpu.empty() ? " in TENUIS_CPU" : ""),
      cpu_(cpu.empty() ? chosenCpu() : std::move(cpu)) {
  bool isHost = cpu_ == "native";
  if (isHost) {
    cpu_ = llvm::sys::getHostCPUName();
    for (const auto &[name, isPresent] : hostFeatures())
      features_ += concat(features_.empty() ? "" : ",", isPresent ? "+" : "-", name);
  }
  architecture_ = llvm::find_if(Architecture::all(), [&](const Architecture &each) {
    return each.describe()->isCPUStringValid(cpu_);
  });
  if (architecture_ == Architecture::all().end())
    refuse("unknown CPU '", cpu_, "'", origin_,
           "; use one of LLVM's names, such as x86-64-v3 or neoverse-n1");

  const llvm::Triple &triple = architecture_->triple;
  std::vector<llvm::SubtargetFeatureKV> enabled =
      architecture_->describe(cpu_, features_)->getEnabledProcessorFeatures();
  auto has = [&](llvm::StringRef name) {
    return llvm::any_of(enabled, [&](const auto &feature) { return name == feature.Key; });
  };
  if (triple.isX86() && !has("64bit"))
    refuse("the CPU '", cpu_, "'", origin_, " cannot run 64-bit code");
  for (const auto &[name, isPresent] : hostFeatures())
    if (!isHost && !isPresent && has(name))
      missing_ = name;
  if (has("avx512vl") && has("avx512bw") && has("avx512dq"))
    vectorBits_ = 512;
  else if (has("avx2"))
    vectorBits_ = 256;
  vectorRegisters_ = vectorBits_ == 512 || triple.isAArch64() ? 32 : 16;
}

PlanOptions Target::planOptions() const {
  return {.vectorBits = vectorBits_, .vectorRegisters = vectorRegisters_, .useThreads = true};
}

std::unique_ptr<llvm::TargetMachine> Target::createMachine() const {
  return std::unique_ptr<llvm::TargetMachine>(architecture_->backend->createTargetMachine(
      architecture_->triple, cpu_, features_, llvm::TargetOptions(), llvm::Reloc::PIC_,
      std::nullopt, llvm::CodeGenOptLevel::Default));
}

bool Target::isForeign() const { return architecture_ != &Architecture::all().front(); }

void Target::requireRunnable() const {
  if (isForeign())
    refuse("code for the CPU '", cpu_, "'", origin_, " is for ",
           architecture_->triple.getArchName().str(),
           " and cannot run on this machine; compile it ahead of time, with --emit=object");
  if (!missing_.empty())
    refuse("code for the CPU '", cpu_, "'", origin_, " cannot run on this machine, which lacks ",
           missing_);
}

} // namespace tenuis
