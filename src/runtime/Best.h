// Keeps the best few elements of a row. Generated code turns each value into a key, and offers only
// those that beat the worst one kept, so this is the same for every expression and type.
#pragma once

#include <cstdint>
#include <span>

namespace tenuis {

struct Contender {
  /// The greater key wins, and of equal ones the lesser coordinate.
  int64_t key, coordinate, valueBits;
};

/// The first `size` places of `heap` are in use. Returns the worst key that is then kept.
int64_t offer(std::span<Contender> heap, int64_t size, Contender contender);

void sortByCoordinate(std::span<Contender> kept);

} // namespace tenuis
