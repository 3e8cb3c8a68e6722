#include "runtime/Memory.h"

#include "format/Fail.h"
#include "runtime/BlockCache.h"
#include "runtime/SystemMemory.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tenuis {
namespace {

constexpr size_t cacheLine = 64;
constexpr size_t alignedFrom = 1024;
constexpr size_t hugePagesFrom = size_t{2} << 20;

[[noreturn]] void outOfMemory(size_t bytes) {
  fail(Error::Kind::Memory, "out of memory: a buffer of ", bytes, " bytes (", bytes >> 20,
       " MiB) cannot be allocated");
}

/// The system may grant more than it has and kill the process later, so refuse that here.
void requirePossible(size_t bytes, size_t held = 0) {
  if (bytes > held + hugePagesFrom && bytes - held > uncheckedBytes() &&
      bytes - held > systemMemory().available)
    outOfMemory(bytes);
}

/// The first touch of a huge page is ten times as fast, per byte, as that of a small one.
void *withHugePages(void *block, size_t bytes) {
  if (!block)
    outOfMemory(bytes);
  if (bytes >= hugePagesFrom) {
    // Whole pages are advised: a mapping split in two could not be grown in place.
    static const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    size_t lead = reinterpret_cast<uintptr_t>(block) % page;
    madvise(static_cast<char *>(block) - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
  }
  return block;
}

} // namespace

size_t uncheckedBytes() { return std::min(size_t{128} << 20, totalMemory() / 32); }

void *allocateBytes(size_t bytes) {
  requirePossible(bytes);
  if (void *cached = takeCachedBlock(bytes))
    return cached;
  if (bytes < alignedFrom)
    return withHugePages(std::malloc(std::max<size_t>(bytes, 1)), bytes);
  return withHugePages(std::aligned_alloc(cacheLine, (bytes + cacheLine - 1) & -cacheLine), bytes);
}

void *allocateZeroedBytes(size_t bytes) {
  requirePossible(bytes);
  if (void *cached = takeCachedBlock(bytes, /*zeroed=*/true))
    return cached;
  return withHugePages(std::calloc(std::max<size_t>(bytes, 1), 1), bytes);
}

void *reallocateBytes(void *block, size_t bytes) {
  if (!block)
    return allocateBytes(bytes);
  size_t usable = malloc_usable_size(block);
  requirePossible(bytes, usable);
  // A little slack is kept, so that the block still fits the same request once it is cached.
  if (bytes <= usable && usable - bytes <= bytes / 16)
    return block;
  // Copying a small block is cheaper than touching fresh pages; a large one is remapped.
  if (bytes > usable && usable < hugePagesFrom) {
    void *grown = std::memcpy(allocateBytes(bytes), block, usable);
    freeBytes(block);
    return grown;
  }
  size_t slack = bytes < usable ? bytes / 32 : 0;
  return withHugePages(std::realloc(block, std::max<size_t>(bytes + slack, 1)), bytes);
}

void freeBytes(void *block) noexcept { cacheBlock(block); }

int64_t multiplyCounts(int64_t first, int64_t second) {
  int64_t product = 0;
  if (__builtin_mul_overflow(first, second, &product) || product < 0)
    fail(Error::Kind::Memory, "out of memory: ", first, " x ", second,
         " elements cannot be allocated");
  return product;
}

} // namespace tenuis
