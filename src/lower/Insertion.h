// Building a tensor in its buffers, in storage order.
//
// While it is built, the positions of a parent without entries are zero. `finishInsertions` fills
// those in.
//
// `runtime/Insert.cpp` does the same behind a handle, but with a call and a check of the order for
// each entry. This emits the stores into the loop that computes the entries.
#pragma once

#include "lower/Fields.h"

namespace tenuis {

/// A tensor without entries whose last level has room for `expected`, if that is given.
mlir::Value emptyTensor(Builder &b, mlir::RankedTensorType type, mlir::ValueRange shape,
                        Val expected, bool zeroSpare);

void insertEntry(Fields &fields, llvm::ArrayRef<Val> levelCoordinates, mlir::Value value);

/// Makes room for `count` more entries in the last level, which must be able to append rows.
void reserveRow(Fields &fields, Val count);
/// Counts the first `count` reserved entries as the row with these coordinates in the other levels.
void appendRow(Fields &fields, llvm::ArrayRef<Val> rowCoordinates, Val count);

void finishInsertions(Fields &fields);
/// Where a level may have gaps, an empty range could lie anywhere. This puts it at (0, 0).
void zeroEmptyRanges(Fields &fields);

} // namespace tenuis
