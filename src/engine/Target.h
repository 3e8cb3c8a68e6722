// The CPU that code is generated for.
#pragma once

#include "plan/PlanOptions.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace tenuis {

/// `TENUIS_CPU`, or else "native".
std::string chosenCpu();

class Target {
public:
  /// LLVM's name of an x86-64 or AArch64 CPU, such as `x86-64-v3` or `neoverse-n1`. An empty one
  /// means `TENUIS_CPU`, or else the host.
  explicit Target(std::string cpu = {});

  [[nodiscard]] const std::string &cpu() const { return cpu_; }
  [[nodiscard]] const std::string &features() const { return features_; }
  /// Vectors as wide as the CPU's, and threads.
  [[nodiscard]] PlanOptions planOptions() const;
  [[nodiscard]] std::unique_ptr<llvm::TargetMachine> createMachine() const;
  /// Whether the CPU is of another architecture than the host's.
  [[nodiscard]] bool isForeign() const;
  /// Throws if the host lacks an instruction set that the code may use.
  void requireRunnable() const;

private:
  struct Architecture;

  /// For messages: where the name came from, if not from the caller.
  const char *origin_;
  std::string cpu_, features_;
  const Architecture *architecture_;
  unsigned vectorBits_ = 128, vectorRegisters_ = 16;
  /// An instruction set of the target that the host lacks.
  std::string missing_;
};

} // namespace tenuis
