#include "runtime/Elements.h"

#include <algorithm>
#include <charconv>
#include <fast_float/fast_float.h>

namespace tenuis {
namespace {

/// A type that holds every value of `T`. Casting by way of it takes 75 loops instead of 225.
template <typename T>
using Widest =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>,
                       std::conditional_t<isComplex<T>, std::complex<double>, double>>;

template <typename To, typename From>
To castValue(From value) {
  if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (isComplex<To> && isComplex<From>) {
    return To(value);
  } else if constexpr (isComplex<To>) {
    return To(static_cast<To::value_type>(value));
  } else if constexpr (isComplex<From>) {
    return castValue<To>(value.real());
  } else if constexpr (std::is_integral_v<To> && std::is_same_v<From, double>) {
    // C++ leaves a cast out of range undefined; this one wraps.
    if (value >= 0x1p63 && value < 0x1p64)
      return static_cast<To>(static_cast<uint64_t>(value));
    return static_cast<To>(std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN);
  } else if constexpr (!std::is_integral_v<To> && sizeof(To) == 2) {
    return static_cast<To>(static_cast<double>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <typename To, typename From>
[[gnu::noinline]] void castRun(const From *source, To *target, int64_t count) {
#pragma clang loop unroll(disable) interleave(disable)
  for (int64_t index = 0; index < count; ++index)
    target[index] = castValue<To>(source[index]);
}

template <typename Wide>
void narrowRun(const Wide *source, ElementType to, void *target, int64_t count) {
  withElementType(to, [&]<typename To>(To) { castRun(source, static_cast<To *>(target), count); });
}

/// `std::to_chars` knows no 16-bit floats, so this tries more and more digits.
template <typename Half>
char *writeHalf(char *text, Half value) {
  constexpr int enoughDigits = 5;
  double rounded = 0;
  for (int digits = 1; digits <= enoughDigits; ++digits) {
    char *end = std::to_chars(text, text + longestNumber, static_cast<double>(value),
                              std::chars_format::general, digits)
                    .ptr;
    fast_float::from_chars(text, end, rounded);
    if (isSameValue(static_cast<Half>(rounded), value))
      break;
  }
  return std::to_chars(text, text + longestNumber, rounded).ptr;
}

template <typename T>
char *writeValue(char *text, T value) {
  if constexpr (isComplex<T>) {
    text = writeValue(text, value.real());
    *text++ = ' ';
    return writeValue(text, value.imag());
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_chars(text, text + longestNumber, static_cast<Widest<T>>(value)).ptr;
  } else if constexpr (sizeof(T) == 2) {
    return writeHalf(text, value);
  } else {
    return std::to_chars(text, text + longestNumber, value).ptr;
  }
}

} // namespace

void castElements(ElementType from, const void *source, ElementType to, void *target,
                  int64_t count) {
  constexpr int64_t strip = 256;
  withElementType(from, [&]<typename From>(From) {
    Widest<From> wide[strip];
    for (int64_t first = 0; first < count; first += strip) {
      int64_t length = std::min(strip, count - first);
      castRun(static_cast<const From *>(source) + first, wide, length);
      narrowRun(wide, to, static_cast<std::byte *>(target) + first * byteSize(to), length);
    }
  });
}

char *writeElement(char *text, ElementType type, const void *value) {
  return withElementType(
      type, [&]<typename T>(T) { return writeValue(text, *static_cast<const T *>(value)); });
}

} // namespace tenuis
