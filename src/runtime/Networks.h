// Sorting networks over vectors of coordinates, for x86 with AVX2 or AVX-512.
#pragma once

#include <cstdint>

namespace tenuis {

/// A key is a coordinate above `keyTagBits` bits that say which runs hold it.
inline constexpr int keyTagBits = 4;
/// Coordinates must be below this.
inline constexpr int64_t keyCoordinateLimit = int64_t{1} << 27;
/// Room for this many more keys than the union has is needed.
inline constexpr int64_t spareKeys = 16;

struct TaggedRun {
  const void *data;
  int64_t count;
  bool isWide;
  /// Zero if the run holds keys already.
  uint32_t tag;
};

/// Writes the sorted keys, and returns their number. `vectorBits` is 256 or 512.
int64_t unite(const TaggedRun &left, const TaggedRun &right, uint32_t *keys, int64_t vectorBits);

/// Sorts at most `vectorBits / 16` distinct numbers below 2^31.
void sortFew(int64_t *numbers, int64_t count, int64_t vectorBits);

} // namespace tenuis
