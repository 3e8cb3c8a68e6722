// Choosing a matrix's format from its entries.

#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// The same entries, without padding, in the format whose product with a vector moves the fewest
/// bytes. Anything but a sparse matrix gets the format that `inFormat` gives it by default.
Storage optimized(Storage tensor);

} // namespace tenuis
