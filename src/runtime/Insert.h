// Building a tensor entry by entry, in storage order.
//
// The tensor must own its buffers and have no batch level; new entries follow those that it has.
// Until `finishInsertions`, the positions of parents without entries are not valid. A refused
// insertion leaves the tensor as it was.
//
// It serves the C API and MLIR's runtime ABI, which report a bad entry at the call that brings it.
// Collecting the entries for `Assemble.cpp` would report it late, and hold each twice.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// Throws if a coordinate is out of range, too wide, or not after the last one inserted.
void insertEntry(Storage &tensor, std::span<const int64_t> levelCoordinates, const void *value);

/// Inserts the `added` elements of `workspace`, a whole last level, and zeroes them and their
/// flags. Sorts `added`.
void insertExpanded(Storage &tensor, std::span<const int64_t> rowCoordinates, void *workspace,
                    bool *filled, std::span<int64_t> added);

/// Makes room for `count` more entries in the last level, which must be able to append rows.
void reserveRow(Storage &tensor, int64_t count);
/// Counts the first `count` reserved entries as the row with these coordinates in the other levels.
void appendRow(Storage &tensor, std::span<const int64_t> rowCoordinates, int64_t count);

/// Makes the positions valid, and `lastInserted` empty.
void finishInsertions(Storage &tensor);

} // namespace tenuis
