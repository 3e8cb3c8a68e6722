#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// A scalar with every digit, or a tensor's shape, type and format and its first entries.
std::string summarize(const Storage &tensor);

} // namespace tenuis
