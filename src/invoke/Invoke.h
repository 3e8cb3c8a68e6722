// Calling the code of a compiled expression, whether it was compiled just now or ahead of time.
#pragma once

#include "runtime/Storage.h"
#include "syntax/Sizes.h"

namespace tenuis {

/// The compiled function takes one array of 64-bit words:
///
///     for each sparse operand   its handle, and the address of its fill
///     for each dense operand    the address of its first element, its sizes and its strides
///     for each index            its size
///     for a dense result        the address of a row-major buffer
///     for a sparse result       where to put its handle, and where to put its fill
using EntryPoint = void (*)(const int64_t *words);

struct KernelCode {
  EntryPoint entry;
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
