// Compilers round to bfloat16 by calling these two functions, which libgcc lacks before version 13.

#include <bit>
#include <cmath>
#include <cstdint>

/// Travels in the same register as `__bf16`, which an unoptimised build would round again on
/// return.
using BFloat16Bits = _Float16;

extern "C" __attribute__((weak, visibility("default"))) BFloat16Bits __truncsfbf2(float value) {
  constexpr uint32_t quietBit = 0x400000;
  auto bits = std::bit_cast<uint32_t>(value);
  bits = std::isnan(value) ? bits | quietBit : bits + 0x7fff + (bits >> 16 & 1);
  return std::bit_cast<BFloat16Bits>(static_cast<uint16_t>(bits >> 16));
}

extern "C" __attribute__((weak, visibility("default"))) BFloat16Bits __truncdfbf2(double value) {
  // Rounding to odd first keeps the second rounding from seeing a tie that the value is not.
  auto rounded = static_cast<float>(value);
  auto bits = std::bit_cast<uint32_t>(rounded);
  if (std::abs(rounded) > std::abs(value))
    --bits;
  return __truncsfbf2(std::bit_cast<float>(bits | (rounded != value)));
}
