// Tensors made of some or all of another's entries, with no arithmetic and no generated code.
#pragma once

#include "runtime/Storage.h"

namespace tenuis {

/// A view whose dimension `d` is the tensor's `axes[d]`.
Storage transposed(const Storage &tensor, const std::vector<unsigned> &axes);

/// A copy in the same format, without the entries that equal the fill.
Storage pruned(const Storage &tensor);

/// The coordinates that are taken from one dimension, all of which must be in range.
struct Selection {
  /// `count` of them from `start`, `step` apart; or else those in `list`.
  int64_t start = 0, step = 1, count = 0;
  std::optional<std::span<const int64_t>> list;
  /// The result lacks the dimension, of which one coordinate is taken.
  bool isDropped = false;
};

/// Follows only the parts of the tensor that can hold selected entries. At most one selection may
/// be a list. The result has the tensor's format if that still suits, and otherwise the default.
Storage selected(const Storage &tensor, std::span<const Selection> selections);

} // namespace tenuis
