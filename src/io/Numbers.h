// Numbers in every spelling that files use, in any locale: `+3`, `.5`, `1.5D+02`, `inf`, `nan`.
#pragma once

#include <optional>
#include <string_view>

namespace tenuis {

/// Holds every int64 and uint64, and their negatives.
__extension__ using WideInteger = __int128;

/// The nearest `float` or `double`, if the whole word is a number.
template <typename Real>
std::optional<Real> parseReal(std::string_view word);

/// The exact value, if the word is a number without a fraction: `12`, `12.0`, `1.2e1`. One far
/// beyond 64 bits gives some value that is beyond them too.
std::optional<WideInteger> parseWholeNumber(std::string_view word);

/// Whether it is digits, perhaps after a sign.
bool isSpelledAsInteger(std::string_view word);

} // namespace tenuis
