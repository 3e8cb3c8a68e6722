// Large blocks that were freed a moment ago, kept for the next request of their size.
#pragma once

#include <cstddef>

namespace tenuis {

// Writing to fresh pages costs several times as much as writing to used ones, and loops ask for the
// same sizes again and again. The cache holds at most 512 MiB or a sixteenth of the memory.

/// A block of at least `bytes` and not much more, or null. On a miss, as much is given back to the
/// system, so that the cache never raises the process's peak.
void *takeCachedBlock(size_t bytes) noexcept;
/// Frees the block, now or later.
void cacheBlock(void *block) noexcept;
/// For a process that may use only this much memory.
void fitBlockCacheTo(size_t memoryBytes) noexcept;

} // namespace tenuis
