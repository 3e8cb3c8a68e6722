// The clocks, random numbers, sorting and memory that programs expect of MLIR's runner libraries.

#include "abi/Memref.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>

using namespace tenuis;

namespace {

/// Programs check the numbers that a seed gives, so the generator is not ours to choose.
using Generator = std::mt19937;

template <typename T>
std::span<T> elementsOf(const MemrefHeader *vector) {
  Memref memref({1, vector}, sizeof(T));
  return {reinterpret_cast<T *>(memref.start()), static_cast<size_t>(memref.sizes.front())};
}

template <typename T>
void sortFirst(uint64_t count, const MemrefHeader *vector) {
  std::span<T> elements = elementsOf<T>(vector);
  // Unlike `<`, this is an order even where there are NaNs.
  std::ranges::sort(elements.first(std::min<size_t>(count, elements.size())),
                    [](T first, T second) { return std::is_lt(std::weak_order(first, second)); });
}

} // namespace

extern "C" {

double rtclock() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}
int64_t nanoTime() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}
int64_t _mlir_ciface_nanoTime() { return nanoTime(); }
void printFlops(double flops) { (void)std::fprintf(stderr, "%f GFLOPS\n", flops / 1e9); }

Generator *rtsrand(uint64_t seed) { return new (std::nothrow) Generator(seed); }
/// MLIR documents the bound as excluded, but includes it.
uint64_t rtrand(Generator *generator, uint64_t bound) {
  return std::uniform_int_distribution<uint64_t>(0, bound)(*generator);
}
void rtdrand(Generator *generator) { delete generator; }

/// Fills the vector with a random permutation.
void _mlir_ciface_shuffle(const MemrefHeader *vector, Generator *generator) {
  std::span<uint64_t> numbers = elementsOf<uint64_t>(vector);
  std::iota(numbers.begin(), numbers.end(), uint64_t{0});
  std::shuffle(numbers.begin(), numbers.end(), *generator);
}

void _mlir_ciface_stdSortI64(uint64_t count, const MemrefHeader *vector) {
  sortFirst<int64_t>(count, vector);
}
void _mlir_ciface_stdSortF32(uint64_t count, const MemrefHeader *vector) {
  sortFirst<float>(count, vector);
}
void _mlir_ciface_stdSortF64(uint64_t count, const MemrefHeader *vector) {
  sortFirst<double>(count, vector);
}

void memrefCopy(int64_t elementBytes, const UnrankedMemref *source, const UnrankedMemref *target) {
  forEachPair(Memref(*source, elementBytes), Memref(*target, elementBytes),
              [](const Memref &from, const Memref &to) {
                std::memmove(to.start(), from.start(), from.elementBytes);
              });
}

void *mlirAlloc(uint64_t bytes) { return std::malloc(bytes); }
void *mlirAlignedAlloc(uint64_t alignment, uint64_t bytes) {
  void *block = nullptr;
  return posix_memalign(&block, std::max(alignment, sizeof(void *)), bytes) == 0 ? block : nullptr;
}
void mlirFree(void *block) { std::free(block); }
void mlirAlignedFree(void *block) { std::free(block); }
}
