// One module on its way from source to machine code.
#pragma once

#include "engine/Backend.h"
#include "lower/Pipeline.h"
#include "notation/Translate.h"

#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace tenuis {

/// Each has a context of its own, so several threads may compile at once. Every step throws
/// MLIR's diagnostics as an error.
class Compilation {
public:
  Compilation(Target target, CompileOptions options);
  Compilation(const Compilation &) = delete;
  Compilation &operator=(const Compilation &) = delete;
  ~Compilation();

  // One of these comes first.
  notation::Interface translate(const notation::Program &program,
                                const notation::Signature &signature, llvm::StringRef name);
  /// `-` is standard input.
  void parse(const std::string &path);

  [[nodiscard]] mlir::ModuleOp module() const { return *module_; }
  [[nodiscard]] const Target &target() const { return target_; }

  /// All that the code follows from, but for the builds of the compiler and the runtime.
  [[nodiscard]] std::string key() const;

  /// Plans the kernels and emits their loops. Returns the plans in words.
  std::string sparsify();
  [[nodiscard]] std::string text(bool withLocations = false) const;
  /// Follows `sparsify`.
  std::string generate(CodeForm form, Amendment amend = {});

private:
  void run(void (*addPasses)(mlir::OpPassManager &, const CompileOptions &));
  [[noreturn]] void throwDiagnostics() const;

  Target target_;
  CompileOptions options_;
  mlir::MLIRContext context_;
  llvm::SourceMgr sources_;
  std::string diagnostics_;
  llvm::raw_string_ostream diagnosticStream_{diagnostics_};
  mlir::SourceMgrDiagnosticHandler handler_{sources_, &context_, diagnosticStream_};
  mlir::OwningOpRef<mlir::ModuleOp> module_;
};

} // namespace tenuis
