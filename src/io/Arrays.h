// What binary formats share: tensors made of the arrays of numbers that a file holds.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// A dense vector.
Storage vectorOf(ElementType type, Buffer values);

/// The elements of an array of positions or coordinates. Throws unless they are integers from 0 up.
Buffer indicesIn(Storage array, std::string_view name);

/// The positions of a first level, which binary formats leave out.
Buffer rootPositions(int64_t nodes);

/// Checks the arrays against each other, and sorts them if need be. Index arrays may have any
/// widths, and get those that `encoding` states or else the usual ones. The fill is that of
/// `values`.
Storage tensorOfArrays(Encoding encoding, Shape shape, std::vector<Buffer> indices, Storage values);

/// Floats round and bool is "not zero". Throws on any other value that the type cannot hold.
Storage castOrRefuse(Storage tensor, ElementType type);

} // namespace tenuis
