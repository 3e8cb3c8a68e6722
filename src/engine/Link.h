#pragma once

#include <string>

namespace tenuis {

/// The bytes of a shared library that holds the object and needs the runtime library. The system's
/// C compiler links it: the command in `CC`, or else `cc`.
std::string linkSharedLibrary(std::string_view object);

} // namespace tenuis
