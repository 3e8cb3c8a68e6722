// Tensors made of some or all of another's entries, with no arithmetic and no generated code.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// A view whose dimension `d` is the tensor's `axes[d]`.
Storage transposed(const Storage &tensor, const std::vector<unsigned> &axes);

/// A copy in the same format, without the entries that equal the fill.
Storage pruned(const Storage &tensor);

/// The element at a point, or if a dimension is `free` the sparse vector of the
/// entries along that dimension. It searches each level, so that nothing need be compiled.
Storage fibreOf(const Storage &tensor, std::span<const int64_t> point,
                std::optional<unsigned> free);

} // namespace tenuis
