// NumPy's einsum subscripts, as index notation.
#pragma once

#include "format/DimLevelMap.h"

#include <string>

namespace tenuis::notation {

/// The name that an operand has in the translation.
std::string einsumOperandName(size_t number);

/// The shapes say what `...` stands for and which dimensions of size 1 broadcast. Throws, in
/// einsum's own terms, if the subscripts are malformed or do not suit them.
std::string translateEinsum(std::string_view subscripts, std::span<const Shape> shapes);

} // namespace tenuis::notation
