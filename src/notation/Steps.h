// Array operations as statements of the notation, worked out from shapes alone. The operators of
// C++ and of Python are both made of these.
#pragma once

#include "format/ElementType.h"
#include "runtime/Restructure.h"

#include <cmath>
#include <variant>

namespace tenuis::notation {

using Subscripts = std::vector<std::string>;

/// Whoever writes a step out replaces this by the name that the statement assigns, so that `@_i0`
/// becomes `v3_i0`. A size is given to an index by its name for a whole program, so an index that
/// needs one must have a name that no other statement uses.
inline constexpr char ownName = '@';

/// One statement, with blanks for its operands. For the sums of a matrix's rows, `left` is `i0`,
/// `right` is `sum(i1: {0})`, and the operand's subscripts are `i0, i1`.
struct Step {
  Shape shape;
  /// An index of size 1 may end up in no operand, so its name starts with `u`.
  Subscripts left;
  /// `{n}` stands for the element of operand n.
  std::string right;
  /// Those of each operand. They may hold `{n}` too, and then gather.
  std::vector<Subscripts> subscripts;
  /// The indices on the left whose size no operand tells.
  Subscripts sized;
};

/// By NumPy's rules. Throws if the shapes disagree.
Shape broadcastShape(std::span<const Shape> shapes);
Step pointwiseStep(std::string right, std::span<const Shape> shapes);

/// `reduction(axes: term)`, or the term alone if there are no axes. They are sorted and in range.
Step reductionStep(std::string_view reduction, std::string_view term, const Shape &shape,
                   std::span<const unsigned> axes);

struct TypedStep {
  Step step;
  ElementType type;
};
TypedStep einsumStep(std::string_view subscripts, std::span<const Shape> shapes,
                     std::span<const ElementType> types);
/// NumPy's `matmul`. The statement is the same for all types.
TypedStep matmulStep(const Shape &left, const Shape &right,
                     std::array<ElementType, 2> types = {ElementType::F64, ElementType::F64});

/// An axis that an array of coordinates indexes, as in `A[rows]`. All such arrays broadcast to
/// `listedShape`. For each of this one's dimensions, the list has its place in that shape, or
/// nothing if it broadcasts. An empty list stands for an array of one element.
using ListedKey = std::vector<std::optional<unsigned>>;
using AxisKey = std::variant<AxisCut, ListedKey>;

/// Part of a tensor. The operands are the tensor, the arrays, and for each cut that is not a whole
/// axis an array that holds its start, so that all slices of one length share the step. The arrays'
/// dimensions stand in the place of the first.
Step indexingStep(const Shape &shape, std::span<const AxisKey> keys, const Shape &listedShape);

/// Whether the result can be sparse, in any formats of the operands. For that the sparse ones must
/// have two of its indices, unless one is a vector. `sparseRanks` has 0 for a dense operand.
bool mayGiveSparse(const Subscripts &left, std::span<const Subscripts> subscripts,
                   std::span<const unsigned> sparseRanks);

/// The numbers that decide where a result has entries, or that have a cheaper form as an exponent.
/// They are written into a statement, and any other number is an operand.
inline constexpr std::array<double, 6> tellingNumbers{0, 1, -1, 2, HUGE_VAL, -HUGE_VAL};

} // namespace tenuis::notation
