#include "lower/CompileOptions.h"

#include "format/Fail.h"

#include <cstdlib>

namespace tenuis {

bool isCheckingBounds() { return std::getenv("TENUIS_CHECK_BOUNDS") != nullptr; }

std::string CompileOptions::key() const {
  auto words = [](auto... options) { return (concat(options, " ") + ...); };
  // A binding must name every field, so a new option does not compile until it is listed here.
  const auto &[planning, a, b, c, d, e, f, g, receiver] = *this;
  const auto &[h, i, j, k, l, m, n, o, p, q, r, s] = planning;
  return words(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
}

} // namespace tenuis
