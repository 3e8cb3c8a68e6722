// Large blocks that were freed a moment ago, kept for the next request of their size.
#pragma once

#include <cstddef>

namespace tenuis {

// Writing to fresh pages costs several times as much as writing to used ones, and loops ask for the
// same sizes again and again. The cache holds at most 512 MiB or a sixteenth of the memory.

/// A block of at least `bytes` and not much more, or null. On a miss, as much is given back to the
/// system, so that the cache never raises the process's peak. If `zeroed`, those bytes are zero.
void *takeCachedBlock(size_t bytes, bool zeroed = false) noexcept;
/// Frees the block, now or later. So many of its first bytes are known to be zero.
void cacheBlock(void *block, size_t zeroBytes = 0) noexcept;
/// For a process that may use only this much memory.
void fitBlockCacheTo(size_t memoryBytes) noexcept;

} // namespace tenuis
