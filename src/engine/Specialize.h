// What of a call's operands the compiled code depends on.
#pragma once

#include "notation/Signature.h"
#include "runtime/Storage.h"
#include "syntax/Sizes.h"

namespace tenuis {

struct Operand {
  const Storage *tensor;
  /// A plain number, whose type gives way to the other operands'.
  bool isWeak = false;
};

/// Sizes and entry counts enter in coarse buckets, so that similar calls share their code.
notation::Signature specialize(const notation::Program &program, std::span<const Operand> operands,
                               const notation::Sizes &sizes);

} // namespace tenuis
