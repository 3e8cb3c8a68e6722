// From LLVM's dialect to machine code.
#pragma once

#include "engine/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace tenuis {

enum class CodeForm : uint8_t { Llvm, Assembly, Object };

/// Optimises the module, and gives it as text or as the bytes of an object file.
std::string generateCode(mlir::ModuleOp module, const Target &target, CodeForm form);

/// Lets a context's modules be translated.
void registerTranslations(mlir::DialectRegistry &registry);

} // namespace tenuis
