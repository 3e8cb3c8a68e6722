// Calling the code of a compiled expression, whether it was compiled just now or ahead of time.
#pragma once

#include "notation/Signature.h"
#include "notation/Sizes.h"
#include "runtime/Storage.h"

namespace tenuis {

struct KernelCode {
  notation::EntryPoint entry;
  ElementType resultType;
  bool isResultSparse;
};

/// The operands must be of the kind that the code was compiled for. Returns the result, unless
/// `out` is given: then it goes there.
std::optional<Storage> invoke(const notation::Program &program, const KernelCode &code,
                              std::span<const Storage *const> operands,
                              const notation::Sizes &sizes, const Storage *out);

/// The code cannot build every format, so its result may still need converting.
Storage inRequestedFormat(Storage result, const std::optional<Encoding> &requested);

} // namespace tenuis
