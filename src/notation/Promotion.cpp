#include "notation/Promotion.h"

#include <algorithm>

namespace tenuis::notation {

namespace {

using Class = ElementClass;

/// Bool, integer, real, complex.
int tierOf(ElementType type) {
  Class own = classOf(type);
  return own == Class::Bool ? 0 : std::max(static_cast<int>(own) - 1, 1);
}

/// The bytes of the smallest real type that holds every value, or comes closest.
size_t realBytes(ElementType type) {
  if (classOf(type) == Class::Complex)
    return byteSize(type) / 2;
  return classOf(type) == Class::Float ? byteSize(type) : std::min<size_t>(2 * byteSize(type), 8);
}

ElementType promoteStrong(ElementType first, ElementType second) {
  if (classOf(first) > classOf(second))
    std::swap(first, second);
  if (first == second || first == ElementType::Bool)
    return second;
  size_t bytes = std::max(realBytes(first), realBytes(second));
  if (classOf(second) == Class::Complex)
    return bytes > 4 ? ElementType::ComplexF64 : ElementType::ComplexF32;
  if (classOf(second) == Class::Float) {
    if (classOf(first) == Class::Float && bytes == 2)
      return ElementType::F32; // The two 16-bit formats.
    return bytes == byteSize(second) ? second : *elementTypeOf(Class::Float, bytes);
  }
  size_t needed = classOf(first) == classOf(second) ? byteSize(first) : 2 * byteSize(first);
  return elementTypeOf(classOf(second), std::max(needed, byteSize(second)))
      .value_or(ElementType::F64);
}

} // namespace

ValueType promote(ValueType first, ValueType second) {
  if (first.isWeak == second.isWeak)
    return {promoteStrong(first.element, second.element), first.isWeak};
  auto [weak, strong] = first.isWeak ? std::pair(first, second) : std::pair(second, first);
  if (tierOf(weak.element) <= tierOf(strong.element))
    return strong;
  if (strong.is(Class::Float))
    return {promoteStrong(strong.element, ElementType::ComplexF32)};
  return {weak.element};
}

ValueType inexact(ValueType type) {
  return {type.isInexact() ? type.element : *elementTypeOf(Class::Float, realBytes(type.element)),
          type.isWeak};
}

ValueType widened(ValueType type) {
  if (type.isInexact())
    return {type.element};
  return {type.is(Class::Unsigned) ? ElementType::U64 : ElementType::I64};
}

ValueType realPart(ValueType type) {
  return {type.is(Class::Complex) ? *elementTypeOf(Class::Float, realBytes(type.element))
                                  : type.element,
          type.isWeak};
}

} // namespace tenuis::notation
