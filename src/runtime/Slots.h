// The one step of draining a workspace that is the same for every expression.
#pragma once

#include <cstdint>
#include <span>

namespace tenuis {

/// Sorts `slots`, which are exactly the indices at which `filled` is set. `vectorBits` says which
/// vector instructions the caller was compiled for.
void sortSlots(std::span<int64_t> slots, std::span<const uint8_t> filled, int64_t vectorBits);

/// Shifts distinct slots below `size` left, puts each one's place in the list into the bits that
/// are freed, and sorts them. Returns the number of those bits.
int64_t sortWithPlaces(std::span<int64_t> slots, int64_t size, int64_t vectorBits);

} // namespace tenuis
