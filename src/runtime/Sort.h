// Stable sorting of entries by their coordinates.
#pragma once

#include "runtime/Buffer.h"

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

/// The same for whole, equally long buffers of 1, 2, 4, 8 or 16 bytes an element, of which the
/// first `keyCount` are the keys. Unless they are in order already, each is replaced by a sorted
/// copy.
void sortColumns(std::span<Buffer> columns, size_t keyCount);
/// Whether sorting by all these columns would change nothing.
bool isInOrder(std::span<Buffer> keys);

} // namespace tenuis
