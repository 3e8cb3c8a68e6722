// The one way into generated code.
#pragma once

namespace tenuis {

/// The sanitizer would seek the callee's type just before its code, where no page need be.
template <typename... Parameters, typename... Arguments>
[[clang::no_sanitize("function")]] void enter(void (*code)(Parameters...), Arguments... arguments) {
  code(arguments...);
}

} // namespace tenuis
