#include "runtime/Scalar.h"

#include "runtime/Elements.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

namespace tenuis {
namespace {

using Complex = std::complex<double>;

Scalar cast(const Scalar &value, ElementType type) {
  alignas(Complex) std::byte bytes[sizeof(Complex)];
  castElements(value.type(), value.data(), type, bytes, 1);
  return {type, bytes};
}

Complex asComplex(const Scalar &value) {
  return cast(value, ElementType::ComplexF64).as<Complex>();
}

std::string_view withoutPlus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <typename Integer>
std::optional<Scalar> parseInteger(std::string_view text) {
  Integer value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(Scalar::of(value))
                                                   : std::nullopt;
}

/// Takes a real number off the front of `text`.
std::optional<double> takeReal(std::string_view &text) {
  double value = 0;
  auto [end, error] = fast_float::from_chars(withoutPlus(text).begin(), text.end(), value);
  if (error == std::errc::invalid_argument)
    return std::nullopt;
  text = {end, text.end()};
  return value;
}

} // namespace

std::optional<Scalar> Scalar::parse(std::string_view text) {
  if (text == "true" || text == "True" || text == "false" || text == "False")
    return of(text == "true" || text == "True");
  if (auto integer = parseInteger<int64_t>(withoutPlus(text)))
    return integer;
  if (auto integer = parseInteger<uint64_t>(withoutPlus(text)))
    return integer;
  std::optional<double> first = takeReal(text);
  if (!first)
    return std::nullopt;
  if (text.empty())
    return of(*first);
  if (text == "j" || text == "J")
    return of(Complex(0, *first));
  if (!text.starts_with('+') && !text.starts_with('-'))
    return std::nullopt;
  std::optional<double> second = takeReal(text);
  if (!second || (text != "j" && text != "J"))
    return std::nullopt;
  return of(Complex(*first, *second));
}

bool Scalar::isZero() const { return *this == Scalar(type_); }

std::optional<Scalar> Scalar::convertedTo(ElementType type) const {
  if (type == type_)
    return *this;
  Scalar result = cast(*this, type);
  Complex before = asComplex(*this), after = asComplex(result);
  bool holds = false;
  if (classOf(type) == ElementClass::Float || classOf(type) == ElementClass::Complex)
    holds = std::isinf(before.real()) == std::isinf(after.real()) &&
            std::isinf(before.imag()) == std::isinf(after.imag()) &&
            (classOf(type) == ElementClass::Complex || before.imag() == 0);
  else // Integers above 2^53 need the way back, and a wrapped sign needs the comparison.
    holds = before == after && cast(result, type_) == *this;
  return holds ? std::optional(result) : std::nullopt;
}

std::string Scalar::str() const {
  if (type_ == ElementType::Bool)
    return as<bool>() ? "true" : "false";
  char buffer[2 * longestNumber];
  std::string text(buffer, writeElement(buffer, type_, data()));
  // The sign of a NaN means nothing, and depends on the processor that made it.
  for (size_t at = 0; (at = text.find("-nan")) != std::string::npos;)
    text.erase(at, 1);
  if (size_t space = text.find(' '); space != std::string::npos)
    return text.replace(space, 1, text[space + 1] == '-' ? "" : "+") + "j";
  return text;
}

bool Scalar::operator==(const Scalar &other) const {
  return type_ == other.type_ &&
         withElementType(type_, [&]<typename T>(T) { return isSameValue(as<T>(), other.as<T>()); });
}

} // namespace tenuis
