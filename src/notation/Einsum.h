// NumPy's einsum subscripts, as index notation.
#pragma once

#include "format/DimLevelMap.h"
#include "format/ElementType.h"

#include <map>
#include <string>

namespace tenuis::notation {

/// One statement: a product of the operands, summed over the labels that the output lacks.
struct EinsumStatement {
  /// An index's name for each dimension, or `0` where a size of 1 broadcasts.
  std::vector<std::vector<std::string>> inputs;
  std::vector<std::string> output;
  /// The size of each index.
  std::map<std::string, int64_t> sizes;
  ElementType type;
  /// Two narrow factors must not wrap or round before they meet a wider one.
  bool needsWidening;

  /// The right side, given the text of each operand's element.
  [[nodiscard]] std::string product(std::vector<std::string> elements) const;
  /// The whole statement, with operands named by `einsumOperandName`.
  [[nodiscard]] std::string text() const;
};

/// The shapes say what `...` stands for and which dimensions of size 1 broadcast. Throws, in
/// einsum's own terms, if the subscripts are malformed or do not suit them.
EinsumStatement translateEinsum(std::string_view subscripts, std::span<const Shape> shapes,
                                std::span<const ElementType> types);

std::string einsumOperandName(size_t number);

} // namespace tenuis::notation
