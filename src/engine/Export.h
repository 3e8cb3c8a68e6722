// Object files for C programs, and the headers that declare what is in them.
#pragma once

#include "engine/Compilation.h"
#include "invoke/Prebuilt.h"

namespace tenuis {

struct Exported {
  std::string object, header;
};

/// Defines `symbol` and `symbol_into`, which check their operands against the signature. Its
/// bounds are trusted for sizes of up to `largestSize`.
Exported exportKernel(Compilation &compilation, const notation::Program &program,
                      const notation::Signature &signature, int64_t largestSize,
                      const std::string &symbol);

/// Defines the public functions of a module that has been parsed.
Exported exportModule(Compilation &compilation);

} // namespace tenuis
