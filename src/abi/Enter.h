// The one way into generated code.
#pragma once

#include "runtime/Interrupt.h"

namespace tenuis {

/// Throws only if it is interrupted.
template <typename... Parameters, typename... Arguments>
void enter(void (*code)(Parameters...), Arguments... arguments) {
  // The sanitizer would seek the callee's type just before its code, where no page need be.
  auto call = [&]() __attribute__((no_sanitize("function"))) { code(arguments...); };
  runAbandonably([](void *erased) { (*static_cast<decltype(call) *>(erased))(); }, &call);
}

} // namespace tenuis
