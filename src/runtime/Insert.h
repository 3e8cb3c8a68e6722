// Building a tensor entry by entry, in storage order.
//
// The tensor must start empty, own its buffers and have no batch level. Until `finishInsertions`, a
// compressed level's positions hold the end of each parent that has entries, and zero for the rest.
// A refused insertion leaves the tensor as it was.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// Throws if a coordinate is out of range, too wide, or not after the last one inserted.
void insertEntry(Storage &tensor, std::span<const int64_t> levelCoordinates, const void *value);

/// Makes room for `count` more entries in the last level, which must be compressed.
void reserveRow(Storage &tensor, int64_t count);
/// Counts the first `count` reserved entries as the row with these coordinates in the other levels.
void appendRow(Storage &tensor, std::span<const int64_t> rowCoordinates, int64_t count);

void finishInsertions(Storage &tensor);

} // namespace tenuis
