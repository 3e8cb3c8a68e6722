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
///     for each dense result     the address of a row-major buffer
///     for each sparse result    where to put its handle, and where to put its fill
///
/// The operands come in the program's order, and so do the results. A result's buffer must overlap
/// no operand and no other result.
using EntryPoint = void (*)(const int64_t *words);

struct ResultType {
  ElementType element;
  /// As the code builds it, which may differ from the format that was asked for.
  bool isSparse;
};

struct KernelCode {
  EntryPoint entry;
  std::span<const ResultType> results;
};

/// One result of a call.
struct ResultSlot {
  /// If the caller gives a tensor of the result's shape and type, its values are rewritten. It may
  /// be an operand. A sparse one keeps its pattern, and an entry outside it is an error.
  const Storage *out = nullptr;
  /// Otherwise, the result.
  std::optional<Storage> tensor{};
};

/// Runs the code on operands of the kind that it was compiled for. `deliver` must follow.
void invoke(const notation::Program &program, const KernelCode &code,
            std::span<const Storage *const> operands, const notation::Sizes &sizes,
            std::span<ResultSlot> results);

/// Does what the code could not: converts the results to the formats that were asked for, and
/// copies them into the outputs in order. If one does not fit its output, none is copied.
void deliver(std::span<ResultSlot> results, std::span<const std::optional<Encoding>> requested);

} // namespace tenuis
