// Finds the subscripts that must be tested when the program runs, since the sizes alone do not show
// them to be in range. One kind gathers, as in `x[p[i]]`. The other leaves its range only where a
// condition hides it, as in `keep(i > 0, x[i-1])`.
#pragma once

#include "syntax/Syntax.h"

namespace tenuis::notation {

/// The condition of a `keep` or `where` around an access. The access matters only where the
/// condition's value is `holds`, which is false in the second branch of a `where`.
struct Guard {
  const Expr *condition;
  bool holds;
};

/// A guard that bounds the subscript, as `i > 0` does `2*i - 1`. The difference of its two sides,
/// times `factor`, has the same multiples of indices as the subscript. Here that is 2.
struct Restriction {
  Guard guard;
  int64_t factor;
};

struct RangeCheck {
  const Expr *access;
  size_t dimension;
  /// The indices of the elements that the subscript gathers. It is tested at each of their points.
  std::vector<unsigned> indices;
  /// The guards that those indices decide.
  std::vector<Guard> guards;
  /// The guards that limit the subscript's other terms.
  std::vector<Restriction> restrictions;
  /// It reads the result of a statement, and so cannot be made before the program starts to write.
  bool isLate = false;

  [[nodiscard]] const Subscript &subscript() const { return access->subscripts[dimension]; }
  [[nodiscard]] bool isGuarded() const { return !guards.empty() || !restrictions.empty(); }
};

/// Each comes after those of the accesses that it reads.
std::vector<RangeCheck> rangeChecksOf(const Program &program, const Statement &statement);

} // namespace tenuis::notation
