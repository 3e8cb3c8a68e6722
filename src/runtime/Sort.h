// Stable sorting of entries by their coordinates.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenuis {

/// One element for each entry: that of entry `e` lies `e * stride` bytes after `data`.
struct Column {
  std::byte *data;
  size_t elementBytes;
  size_t stride;
};

/// Sorts `count` entries in place by `keys`, unsigned integers with the most significant first, and
/// moves `payloads` along. Ties keep their order.
void sortEntries(int64_t count, std::span<const Column> keys, std::span<const Column> payloads);

} // namespace tenuis
