// The *background* of a value in a kernel's body is what it would be if its sparse operands had no
// entries. That of `exp(A[i,j]) * x[j]` is `x[j]`. A sum of such values is the cheap sum of the
// background, corrected at the entries of A.
#pragma once

#include "algebra/Draft.h"
#include "plan/Presence.h"

namespace tenuis {

struct Background {
  /// A sparse part of the value is taken to be absent only if `isWide` holds for its set of
  /// indices. So in `A[i,j] + v[i]` the caller can leave v in the background.
  Background(ir::KernelOp kernel, mlir::Value value, llvm::function_ref<bool(uint64_t)> isWide);

  /// Computes the parts' fills, before the kernel. `copy` needs them.
  void computeFills(ir::KernelOp kernel);
  /// Computes the background in the draft.
  mlir::Value copy(Draft &draft, Source source) const;

  mlir::Value value;
  /// Where the value may differ from its background.
  Formula present = Formula::nowhere();
  /// The indices on which the background depends.
  uint64_t indices = 0;
  /// The parts that are absent, each with its fill.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> parts;
};

} // namespace tenuis
