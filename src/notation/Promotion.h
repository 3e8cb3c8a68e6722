// NumPy 2's rules for the type of a result.
#pragma once

#include "format/ElementType.h"

namespace tenuis::notation {

/// A weak type is a literal's or a plain number's. It gives way to an operand of its own class.
struct ValueType {
  ElementType element = ElementType::F64;
  bool isWeak = false;

  [[nodiscard]] bool is(ElementClass wanted) const { return classOf(element) == wanted; }
  [[nodiscard]] bool isInteger() const {
    return is(ElementClass::Signed) || is(ElementClass::Unsigned);
  }
  [[nodiscard]] bool isInexact() const { return classOf(element) >= ElementClass::Float; }
  bool operator==(const ValueType &) const = default;
};

ValueType promote(ValueType first, ValueType second);
/// The type in which `sqrt` and its kind work.
ValueType inexact(ValueType type);
/// The type in which `sum` and `prod` work.
ValueType widened(ValueType type);
/// The type of one part of a complex number; any other type is its own.
ValueType realPart(ValueType type);

} // namespace tenuis::notation
