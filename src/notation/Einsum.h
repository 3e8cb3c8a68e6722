// NumPy's einsum subscripts, as index notation.
#pragma once

#include "format/DimLevelMap.h"
#include "format/ElementType.h"

#include <string>

namespace tenuis::notation {

/// An index's name for each dimension, or `0` where a size of 1 broadcasts.
struct EinsumLabels {
  std::vector<std::vector<std::string>> inputs;
  std::vector<std::string> output;
};

/// The shapes say what `...` stands for and which dimensions of size 1 broadcast. Throws, in
/// einsum's own terms, if the subscripts are malformed or do not suit them.
EinsumLabels parseEinsum(std::string_view subscripts, std::span<const Shape> shapes);

/// The name that an operand has in the translation.
std::string einsumOperandName(size_t number);
std::string translateEinsum(const EinsumLabels &labels, std::span<const ElementType> types);

} // namespace tenuis::notation
