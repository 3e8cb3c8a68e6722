// Tensors made of some or all of another's entries, with no arithmetic and no generated code.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// A view whose dimension `d` is the tensor's `axes[d]`.
Storage transposed(const Storage &tensor, const std::vector<unsigned> &axes);

/// A copy in the same format, without the entries that equal the fill.
Storage pruned(const Storage &tensor);

/// The coordinates `start`, `start + step` and so on of one axis, all of which are in range.
struct AxisCut {
  int64_t start = 0, length = 1, step = 1;
  /// The one coordinate is fixed, and the result lacks the axis.
  bool dropsAxis = false;

  [[nodiscard]] bool isAllOf(int64_t size) const {
    return !dropsAxis && start == 0 && step == 1 && length == size;
  }
};

/// Whether a part of the same rank can have this format. Blocks, groups and batches need not fit.
bool suitsParts(const Encoding &encoding);

/// An element, a fibre or a run of the first level of a sparse tensor, which need no compiled code.
/// Nothing for another part.
std::optional<Storage> copiedPart(const Storage &tensor, std::span<const AxisCut> cuts);

} // namespace tenuis
