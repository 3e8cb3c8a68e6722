// The options that every pass sees.
#pragma once

#include "plan/PlanOptions.h"

#include <string>

namespace tenuis {

/// Whether `TENUIS_CHECK_BOUNDS` is set.
bool isCheckingBounds();

struct CompileOptions {
  PlanOptions plan;
  /// Floating-point reductions may be regrouped even where their ops do not say so.
  bool reassociate = false;
  /// A product may be distributed over a sum, which changes rounding more than regrouping does.
  bool distribute = true;
  /// Keep sparse tensors behind the runtime's handles rather than in plain buffers.
  bool useRuntimeLibrary = false;
  /// Zero the spare capacity of each buffer that grows.
  bool initializeBuffers = false;
  /// Without this, `dealloc_tensor` leaves a sparse tensor's buffers alone.
  bool freeSparseTensors = true;
  /// `--sparse-assembler` returns a tensor's own buffers rather than copies in the caller's.
  bool directOut = false;
  /// Each access to a buffer is tested first.
  bool checksBounds = isCheckingBounds();
  /// If set, receives each kernel's plan in words.
  std::string *explanation = nullptr;

  /// Text that differs for options that could give different code.
  [[nodiscard]] std::string key() const;
};

} // namespace tenuis
