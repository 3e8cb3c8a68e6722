// Writing one tensor's values into another that already exists.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// Whether the tensor is dense, with its elements in row-major order and no gaps.
bool isRowMajor(const Storage &tensor);
/// Whether the two have equal arrays of positions and coordinates.
bool haveSameIndices(const Storage &first, const Storage &second);

/// Whether the values of the two may lie in the same memory.
bool overlaps(const Storage &first, const Storage &second);

/// Makes `target` equal to `source`, which has its shape and type, by rewriting its values alone.
/// Throws, and changes nothing, if its pattern or its fill does not allow that.
void assignValues(const Storage &target, const Storage &source);

} // namespace tenuis
