// What a value of a kernel's body is where its sparse parts are absent.

#pragma once

#include "algebra/Draft.h"
#include "plan/Presence.h"

namespace tenuis {

/// That of `exp(A[i,j]) * x[j]` is `x[j]`, outside the entries of A.
struct Background {
  /// Only the parts whose indices, as a bit mask, satisfy `isWide` are taken to be absent.
  Background(ir::KernelOp kernel, mlir::Value value, llvm::function_ref<bool(uint64_t)> isWide);

  /// Computes the parts' fills, before the kernel. `copy` needs them.
  void computeFills(ir::KernelOp kernel);
  mlir::Value copy(Draft &draft, Source source) const;

  mlir::Value value;
  /// Where the value may differ from its background.
  Formula present = Formula::nowhere();
  /// Those on which the background depends.
  uint64_t indices = 0;
  /// The parts that are absent, each with its fill.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> parts;
};

} // namespace tenuis
