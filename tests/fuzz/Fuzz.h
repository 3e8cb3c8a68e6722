// What the fuzzers share.
#pragma once

#include "tenuis/error.h"

#include <cstdint>
#include <string_view>

/// Each fuzzer defines this. Refusing the input is right; any other exception is a finding.
void fuzz(std::string_view input);

/// Removes the text up to `separator` from `input`, and returns it.
inline std::string_view takeUpTo(std::string_view &input, std::string_view separator) {
  std::string_view part = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(input.size(), part.size() + separator.size()));
  return part;
}
