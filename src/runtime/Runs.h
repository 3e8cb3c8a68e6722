// A range of the first level is one run in every buffer below it, so it is copied whole.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// All of a tensor under the coordinates from `begin` up to `end` of one dimension.
struct LevelRun {
  const Storage *tensor;
  int64_t begin, end;
};

/// The runs one after another along that dimension, in their format, with the first one's fill. The
/// other sizes must agree. Nothing unless all have one type and one format whose first level is
/// that dimension's, and whose entries lie in order without gaps. Whole matrices with compressed
/// rows can also be joined along those rows.
std::optional<Storage> joinRuns(std::span<const LevelRun> runs, unsigned dimension);

/// The fields of a sorted tensor in a format that has its entries in the same order, so that only
/// the upper levels are written anew. Nothing unless one of the two is a list, as COO is.
std::optional<std::vector<Buffer>> fieldsInSameOrder(const Storage &source, const Encoding &target);

} // namespace tenuis
