// Matrices of which a binary file stores one triangle.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// The whole matrix, in the same format. `structure` is `symmetric`, `skew_symmetric` or
/// `hermitian`, followed by `_lower` or `_upper`.
Storage expandTriangle(const Storage &triangle, std::string_view structure);

} // namespace tenuis
