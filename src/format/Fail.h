// Building messages and throwing them.
#pragma once

#include "tenuis/error.h"

#include <locale>
#include <sstream>
#include <string>
#include <string_view>

namespace tenuis {

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.exceptions(std::ios::badbit); // Or a failed allocation would cut the text short.
  (text << ... << parts);
  return text.str();
}

template <typename Range>
std::string join(const Range &items, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto &item : items) {
    text += concat(before, item);
    before = separator;
  }
  return text;
}

/// ASCII only, in any locale.
inline std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char &letter : lower)
    if (letter >= 'A' && letter <= 'Z')
      letter += 'a' - 'A';
  return lower;
}

template <typename... Parts>
[[noreturn]] void fail(Error::Kind kind, const Parts &...parts) {
  throw Error(kind, concat(parts...));
}

/// Refuses bad input.
template <typename... Parts>
[[noreturn]] void refuse(const Parts &...parts) {
  fail(Error::Kind::Value, parts...);
}

} // namespace tenuis
