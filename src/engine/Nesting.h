#pragma once

#include "llvm/ADT/StringRef.h"

namespace tenuis {

/// MLIR's parser and printer recurse, so this throws for a text that would overrun the stack.
void refuseDeepNesting(llvm::StringRef text, const std::string &path);

} // namespace tenuis
