// Numbers in the fixed-width fields of a Fortran format, such as `(1P,5D16.9)`.
#pragma once

#include "io/TextInput.h"

#include <functional>

namespace tenuis {

struct FortranFormat {
  int64_t perLine = 1, width = 0;
  /// Digits after the point, in a field that has none.
  int64_t decimals = 0;
  /// A field without an exponent is divided by this power of ten.
  int64_t scale = 0;

  /// Throws, naming the line last read, unless it repeats one numeric field.
  static FortranFormat parse(std::string_view text, const TextInput &input);
};

/// Reads the lines that hold `count` numbers, and gives each in a spelling that Numbers.h knows.
void readFields(TextInput &input, const FortranFormat &format, int64_t count, std::string_view what,
                const std::function<void(std::string_view)> &take);

} // namespace tenuis
