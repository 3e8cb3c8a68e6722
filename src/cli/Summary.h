#pragma once

#include "runtime/Storage.h"

namespace tenuis::cli {

/// A scalar with every digit, or a tensor's shape, type and format and its first entries.
std::string summarize(const std::string &name, const Storage &tensor);

} // namespace tenuis::cli
