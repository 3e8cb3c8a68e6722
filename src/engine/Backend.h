// From LLVM's dialect to machine code.
#pragma once

#include "engine/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
}

namespace tenuis {

enum class CodeForm : uint8_t { Llvm, Assembly, Object };

/// Changes LLVM's IR before it is optimised.
using Amendment = llvm::function_ref<void(llvm::Module &)>;

/// Optimises the module, and gives it as text or as the bytes of an object file.
std::string generateCode(mlir::ModuleOp module, const Target &target, CodeForm form,
                         Amendment amend = {});

/// Lets a context's modules be translated.
void registerTranslations(mlir::DialectRegistry &registry);

} // namespace tenuis
