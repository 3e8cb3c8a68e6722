// The `printMemref` and `verifyMemRef` families, which programs declare as external functions.
//
// A function declared with `llvm.emit_c_interface` is called by its name after `_mlir_ciface_`,
// with pointers to its memrefs.

#include "abi/Memref.h"
#include "runtime/Elements.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>

using namespace tenuis;

namespace {

using ElementPrinter = void (*)(std::FILE *, const std::byte *);

/// As a C++ stream shows it, so an 8-bit integer is a character.
template <typename T>
void printValue(std::FILE *file, const std::byte *bytes) {
  T value = *reinterpret_cast<const T *>(bytes);
  if constexpr (isComplex<T>)
    (void)std::fprintf(file, "(%g,%g)", double{value.real()}, double{value.imag()});
  else if constexpr (std::is_same_v<T, int8_t>)
    (void)std::fputc(value, file);
  else if constexpr (std::is_integral_v<T>)
    (void)std::fputs(std::to_string(value).c_str(), file);
  else
    (void)std::fprintf(file, "%g", static_cast<double>(value));
}

using Tile = std::array<std::array<float, 4>, 4>;

void printTile(std::FILE *file, const std::byte *bytes) {
  const auto *row = reinterpret_cast<const float *>(bytes);
  for (const char *before : {"(", ",   ", ",   ", ",  "}) {
    (void)std::fprintf(file, "%s(%g, %g, %g, %g)", before, row[0], row[1], row[2], row[3]);
    row += 4;
  }
  (void)std::fputc(')', file);
}

void printLayout(std::FILE *file, const char *kind, const Memref &memref) {
  (void)std::fprintf(file, "%sbase@ = %#" PRIxPTR " rank = %zu offset = %" PRId64, kind,
                     reinterpret_cast<uintptr_t>(memref.data), memref.rank(), memref.offset);
  for (auto [name, numbers] : {std::pair("sizes", memref.sizes), {"strides", memref.strides}}) {
    (void)std::fprintf(file, " %s = [", name);
    for (size_t axis = 0; axis < numbers.size(); ++axis)
      (void)std::fprintf(file, "%s%" PRId64, axis ? ", " : "", numbers[axis]);
    (void)std::fputc(']', file);
  }
}

void printNested(const Memref &memref, ElementPrinter print, int depth) {
  if (memref.rank() == 0)
    return print(stdout, memref.start());
  std::putchar('[');
  for (int64_t coordinate = 0; coordinate < memref.sizes.front(); ++coordinate) {
    if (coordinate > 0)
      std::printf(", %s%*s", memref.rank() > 1 ? "\n" : "", depth, "");
    printNested(memref[coordinate], print, depth + 1);
  }
  std::putchar(']');
}

void printMemref(const char *kind, const Memref &memref, ElementPrinter print) {
  printLayout(stdout, kind, memref);
  std::printf(" data = \n%s", memref.rank() ? "" : "[");
  printNested(memref, print, 1);
  std::printf("%s\n", memref.rank() ? "" : "]");
  (void)std::fflush(stdout);
}

template <typename T>
bool agrees(T actual, T expected) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    constexpr T tolerance = std::is_same_v<T, float> ? 1e-6 : 1e-12;
    return std::isfinite(actual) && std::isfinite(expected) &&
           std::abs(actual - expected) <= tolerance * std::abs(expected);
  } else {
    return actual == expected;
  }
}

/// The number of elements that differ, or -1 if the layouts do.
template <typename T>
int64_t countDifferences(const Memref &actual, const Memref &expected) {
  constexpr int64_t mostShown = 10;
  if (actual.offset != expected.offset || !std::ranges::equal(actual.sizes, expected.sizes) ||
      !std::ranges::equal(actual.strides, expected.strides)) {
    printLayout(stderr, "", actual);
    printLayout(stderr, "", expected);
    return -1;
  }
  int64_t count = 0;
  forEachPair(actual, expected, [&](const Memref &first, const Memref &second) {
    if (agrees(*reinterpret_cast<T *>(first.start()), *reinterpret_cast<T *>(second.start())) ||
        ++count > mostShown)
      return;
    printValue<T>(stderr, first.start());
    (void)std::fputs(" != ", stderr);
    printValue<T>(stderr, second.start());
    (void)std::fprintf(stderr, " offset = %" PRId64 "\n", first.offset);
  });
  return count;
}

} // namespace

#define TENUIS_RANKED(Name, rank, Type, print)                                                     \
  void _mlir_ciface_printMemref##Name(const MemrefHeader *memref) {                                \
    printMemref("Memref ", {{rank, memref}, sizeof(Type)}, print);                                 \
  }

#define TENUIS_FAMILY(Name, Type)                                                                  \
  void printMemref##Name(int64_t rank, const MemrefHeader *memref) {                               \
    printMemref("Unranked Memref ", {{rank, memref}, sizeof(Type)}, printValue<Type>);             \
  }                                                                                                \
  void _mlir_ciface_printMemref##Name(const UnrankedMemref *memref) {                              \
    printMemref##Name(memref->rank, memref->header);                                               \
  }                                                                                                \
  void printMemrefShape##Name(int64_t rank, const MemrefHeader *memref) {                          \
    printLayout(stdout, "Unranked Memref ", {{rank, memref}, sizeof(Type)});                       \
    std::putchar('\n');                                                                            \
  }                                                                                                \
  void _mlir_ciface_printMemrefShape##Name(const UnrankedMemref *memref) {                         \
    printMemrefShape##Name(memref->rank, memref->header);                                          \
  }                                                                                                \
  int64_t verifyMemRef##Name(int64_t rank, const MemrefHeader *actual,                             \
                             const MemrefHeader *expected) {                                       \
    return countDifferences<Type>({{rank, actual}, sizeof(Type)},                                  \
                                  {{rank, expected}, sizeof(Type)});                               \
  }                                                                                                \
  int64_t _mlir_ciface_verifyMemRef##Name(const UnrankedMemref *actual,                            \
                                          const UnrankedMemref *expected) {                        \
    return countDifferences<Type>({*actual, sizeof(Type)}, {*expected, sizeof(Type)});             \
  }                                                                                                \
  TENUIS_RANKED(1d##Name, 1, Type, printValue<Type>)

extern "C" {

TENUIS_FAMILY(I8, int8_t)
TENUIS_FAMILY(I16, int16_t)
TENUIS_FAMILY(I32, int32_t)
TENUIS_FAMILY(I64, int64_t)
TENUIS_FAMILY(Ind, uint64_t)
TENUIS_FAMILY(F16, _Float16)
TENUIS_FAMILY(BF16, __bf16)
TENUIS_FAMILY(F32, float)
TENUIS_FAMILY(F64, double)
TENUIS_FAMILY(C32, std::complex<float>)
TENUIS_FAMILY(C64, std::complex<double>)

TENUIS_RANKED(0dF32, 0, float, printValue<float>)
TENUIS_RANKED(2dF32, 2, float, printValue<float>)
TENUIS_RANKED(3dF32, 3, float, printValue<float>)
TENUIS_RANKED(4dF32, 4, float, printValue<float>)
TENUIS_RANKED(Vector4x4xf32, 2, Tile, printTile)
}
