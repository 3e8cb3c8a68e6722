// A program in index notation becomes a function of kernel ops.
#pragma once

#include "invoke/Invoke.h"
#include "notation/Functions.h"
#include "notation/Signature.h"
#include "syntax/Syntax.h"

namespace tenuis::notation {

/// What the caller of the function has to know.
struct Interface {
  std::vector<ResultType> results;
  /// For each result, the format that the code builds.
  std::vector<Encoding> encodings;
  std::vector<Narrowing> narrowings;
};

/// Adds the function, an `EntryPoint`, to an empty module. Throws on a mistake in the program.
Interface translate(const Program &program, const Signature &signature, mlir::ModuleOp module,
                    llvm::StringRef name);

} // namespace tenuis::notation
