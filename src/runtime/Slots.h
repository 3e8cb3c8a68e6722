// The one step of draining a workspace that is the same for every expression.
#pragma once

#include <cstdint>
#include <span>

namespace tenuis {

/// Sorts `slots`, which are exactly the indices at which `filled` is set. `vectorBits` says which
/// vector instructions the caller was compiled for.
void sortSlots(std::span<int64_t> slots, std::span<const uint8_t> filled, int64_t vectorBits);

} // namespace tenuis
