// A program in index notation becomes a function of kernel ops.
#pragma once

#include "notation/Functions.h"
#include "notation/Signature.h"
#include "syntax/Syntax.h"

namespace tenuis::notation {

/// What the caller of the function has to know.
struct Interface {
  ElementType resultType;
  /// None for a dense result. It may differ from the one asked for, which the caller converts to.
  std::optional<Encoding> resultEncoding;
  std::vector<Narrowing> narrowings;
};

/// Adds the function, an `EntryPoint`, to the module. Throws on a mistake in the program.
Interface translate(const Program &program, const Signature &signature, mlir::ModuleOp module,
                    llvm::StringRef name);

} // namespace tenuis::notation
