// The text that `sparse_tensor.out` writes.
#pragma once

#include "runtime/Storage.h"

#include <filesystem>

namespace tenuis {

/// Writes the entries as they are stored, in extended FROSTT, unless the extension names another
/// format that keeps the shape. An empty path is standard output, where numbers have six digits
/// like all that a program prints; in a file they have more where six would change the value.
void writeListing(const std::filesystem::path &path, const Storage &tensor);

} // namespace tenuis
