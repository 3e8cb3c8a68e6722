// The size of each index, from the operands' shapes.
#pragma once

#include "format/DimLevelMap.h"
#include "syntax/Syntax.h"

#include <map>

namespace tenuis::notation {

using GivenSizes = std::map<std::string, int64_t, std::less<>>;

struct Sizes {
  /// For each of the program's indices.
  std::vector<int64_t> indices;
  /// For each of its tensors.
  std::vector<Shape> shapes;
};

/// `shapes` has an entry for each operand; a null one takes whatever shape its uses need. Throws if
/// sizes disagree or cannot be inferred, or if a subscript can leave its range.
Sizes inferSizes(const Program &program, std::span<const Shape *const> shapes,
                 const GivenSizes &given);

} // namespace tenuis::notation
