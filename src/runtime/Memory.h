// Where every tensor buffer comes from. Blocks are malloc's, so C code may also `free` them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenuis {

/// Large blocks are cache-line aligned and backed by huge pages. Never null: throws instead.
void *allocateBytes(size_t bytes);
void *allocateZeroedBytes(size_t bytes);
/// Grows or shrinks `block`, which may be null and stays valid if this throws.
void *reallocateBytes(void *block, size_t bytes);
void freeBytes(void *block) noexcept;

/// How much may be taken before the system is asked what it has left, which is slow.
size_t uncheckedBytes();

/// The product of two counts. Throws a memory error if no buffer could be that long.
int64_t multiplyCounts(int64_t first, int64_t second);

} // namespace tenuis
