// The subscripts whose range the sizes alone do not settle, and what may keep each of them in
// range.
#pragma once

#include "syntax/Syntax.h"

namespace tenuis::notation {

/// A condition of a `keep` or `where` that has this truth wherever an access matters.
struct Guard {
  const Expr *condition;
  bool holds;
};

/// A guard that compares two sides, whose difference times `factor` has the subscript's terms.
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
  /// It reads the result of a statement.
  bool isLate = false;

  [[nodiscard]] const Subscript &subscript() const { return access->subscripts[dimension]; }
  [[nodiscard]] bool isGuarded() const { return !guards.empty() || !restrictions.empty(); }
};

/// Each comes after those of the accesses that it reads.
std::vector<RangeCheck> rangeChecksOf(const Program &program, const Statement &statement);

} // namespace tenuis::notation
