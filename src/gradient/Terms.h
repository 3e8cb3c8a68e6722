// Expressions and statements that are added to a resolved program.
//
// They may call these functions, which no text can name:
//   typed(e, x)     x in the type of e, which is not evaluated.
//   within(T[i], x) x, which may be dropped wherever T is a constant fill.
//   like(A[i], x)   x in the type, format and pattern of the operand A. It is a whole right side.
//   only(c, x)      x where c holds, and an absent zero elsewhere.
//   scaled(g, p)    g * p in the type of g, and zero where g is zero, whatever p is.
#pragma once

#include "syntax/Syntax.h"

#include <map>

namespace tenuis::notation {

using IndexNumbers = std::vector<unsigned>;

template <typename... Arguments>
Expr callOf(std::string function, Arguments... arguments) {
  Expr call{.kind = Expr::Kind::Call, .name = std::move(function)};
  (call.arguments.push_back(std::move(arguments)), ...);
  call.place = call.arguments.back().place;
  return call;
}

/// A formula in the notation, whose operands are single letters. `valueOf` gives each one's value.
Expr formulaWith(std::string_view text, Place place, const std::function<Expr(char)> &valueOf);

inline Expr literalOf(int64_t number) { return {.literal = Scalar::of(number)}; }

bool includes(const IndexNumbers &all, const IndexNumbers &some);
IndexNumbers without(IndexNumbers all, const IndexNumbers &some);
/// Those of `all` that are also in `some`, in the order of `all`.
IndexNumbers among(const IndexNumbers &all, const IndexNumbers &some);
IndexNumbers united(IndexNumbers first, const IndexNumbers &second);

void rename(Expr &expr, const std::map<unsigned, unsigned> &indices);
bool reads(const Expr &expr, unsigned tensor);

class StatementWriter {
public:
  explicit StatementWriter(Program &program) : program(program) {}

  /// An index for each dimension. They take their sizes from an access that they subscript.
  IndexNumbers freshIndices(unsigned tensor);
  unsigned freshIndex(unsigned tensor, size_t dimension);
  [[nodiscard]] Expr element(unsigned tensor, const IndexNumbers &indices) const;
  /// The same subscripts on another tensor.
  [[nodiscard]] Expr elementLike(unsigned tensor, Expr access) const;
  /// The test that the index equals this subscript of the access.
  [[nodiscard]] Expr equality(unsigned index, const Expr &access, const Subscript &subscript) const;
  /// Without indices it is the term itself. The name is empty for a sum.
  [[nodiscard]] Expr reduction(std::string name, const IndexNumbers &indices, Expr term) const;

  /// Adds a statement, and gives its left side.
  Expr assign(const std::string &name, const IndexNumbers &indices, Expr value);

private:
  Program &program;
};

} // namespace tenuis::notation
