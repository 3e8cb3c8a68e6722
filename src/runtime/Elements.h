// Operations on values whose type is known only at run time.
#pragma once

#include "runtime/Scalar.h"

#include <numeric>

namespace tenuis {

/// Casts as NumPy's `astype` does. The two arrays must not overlap.
void castElements(ElementType from, const void *source, ElementType to, void *target,
                  int64_t count);

/// Room for the text of any real number.
inline constexpr size_t longestNumber = 32;

/// Writes the shortest text that reads back to the same value, and returns its end. A bool is 0 or
/// 1, and a complex number is its two parts with a space between them.
char *writeElement(char *text, ElementType type, const void *value);

template <typename T>
inline constexpr bool isComplex = false;
template <typename T>
inline constexpr bool isComplex<std::complex<T>> = true;

/// Equality by which the two zeros are the same, and so are all NaNs.
template <typename T>
bool isSameValue(T first, T second) {
  if constexpr (isComplex<T>)
    return isSameValue(first.real(), second.real()) && isSameValue(first.imag(), second.imag());
  else if constexpr (std::is_integral_v<T>)
    return first == second;
  else // `std::isnan` knows no 16-bit floats.
    return first == second || (__builtin_isnan(first) && __builtin_isnan(second));
}

/// The sum of two duplicates: integers wrap, and bools add as `or`.
template <typename T>
T addValues(T first, T second) {
  if constexpr (std::is_same_v<T, bool>)
    return first || second;
  else if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<uint64_t>(first) + static_cast<uint64_t>(second));
  else
    return first + second;
}

/// The sum of one or more adjacent duplicates, added pairwise so that many of them lose no digits.
template <typename T>
T sumOfValues(const T *values, int64_t count) {
  constexpr int64_t addedInTurn = 8;
  if (count > addedInTurn)
    return addValues(sumOfValues(values, count / 2),
                     sumOfValues(values + count / 2, count - count / 2));
  return std::accumulate(values + 1, values + count, values[0], addValues<T>);
}

} // namespace tenuis
