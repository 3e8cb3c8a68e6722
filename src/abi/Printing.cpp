// The functions that `vector.print` is lowered to.

#include "abi/Printing.h"

#include "runtime/Elements.h"

#include <cinttypes>
#include <cmath>
#include <cstdio>

using namespace tenuis;

extern "C" {

void printString(const char *text) { (void)std::fputs(text, stdout); }
void printOpen() { printString("( "); }
void printClose() { printString(" )"); }
void printComma() { printString(", "); }
void printNewline() { printString("\n"); }
void printI64(int64_t value) { std::printf("%" PRId64, value); }
void printU64(uint64_t value) { std::printf("%" PRIu64, value); }
void printF64(double value) { std::printf("%g", value); }
void printF32(float value) { printF64(value); }
void printF16(uint16_t bits) { printElement(ElementType::F16, &bits); }
void printBF16(uint16_t bits) { printElement(ElementType::BF16, &bits); }
}

void tenuis::printElement(ElementType type, const void *value) {
  if (classOf(type) < ElementClass::Float) {
    int64_t whole = 0;
    castElements(type, value, ElementType::I64, &whole, 1);
    return printI64(whole);
  }
  std::complex<double> number;
  castElements(type, value, ElementType::ComplexF64, &number, 1);
  if (classOf(type) == ElementClass::Float)
    return printF64(number.real());
  std::printf("( %g, %g )", number.real(), number.imag());
}
