#include "io/Numbers.h"

#include <algorithm>
#include <cstdint>
#include <fast_float/fast_float.h>
#include <string>

namespace tenuis {
namespace {

/// Fortran writes `D` for `E`.
constexpr std::string_view exponentMarks = "eEdD";

} // namespace

template <typename Real>
std::optional<Real> parseReal(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-"))
    word.remove_prefix(1);
  Real value = 0;
  auto [end, error] = fast_float::from_chars(word.begin(), word.end(), value);
  if (error == std::errc::invalid_argument)
    return std::nullopt;
  if (end == word.end())
    return value;
  if (*end != 'd' && *end != 'D')
    return std::nullopt;
  std::string respelled(word);
  respelled[end - word.begin()] = 'e';
  return parseReal<Real>(respelled);
}

template std::optional<float> parseReal(std::string_view);
template std::optional<double> parseReal(std::string_view);

std::optional<WideInteger> parseWholeNumber(std::string_view word) {
  if (!parseReal<double>(word) || word.find_first_of("nN") != std::string_view::npos) // inf, nan
    return std::nullopt;
  std::string_view digits = word.substr(0, word.find_first_of(exponentMarks));
  int64_t exponent = 0;
  if (digits.size() < word.size())
    exponent = static_cast<int64_t>(
        std::clamp(parseReal<double>(word.substr(digits.size() + 1)).value_or(0), -1e15, 1e15));
  if (digits.starts_with('+') || digits.starts_with('-'))
    digits.remove_prefix(1);

  constexpr WideInteger huge = WideInteger{1} << 100;
  int64_t wholeDigits = std::ssize(digits.substr(0, digits.find('.'))) + exponent;
  WideInteger value = 0;
  for (char digit : digits) {
    if (digit == '.')
      continue;
    if (wholeDigits-- > 0)
      value = std::min(huge, 10 * value + (digit - '0'));
    else if (digit != '0')
      return std::nullopt;
  }
  for (; wholeDigits > 0 && value != 0 && value < huge; --wholeDigits)
    value *= 10;
  return word.starts_with('-') ? -value : value;
}

bool isSpelledAsInteger(std::string_view word) {
  if (word.starts_with('+') || word.starts_with('-'))
    word.remove_prefix(1);
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

} // namespace tenuis
