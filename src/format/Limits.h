// What Tenuis refuses to go beyond. The README states these, and a later release may only raise
// them.
#pragma once

#include <cstddef>

namespace tenuis {

inline constexpr unsigned maxRank = 32;
/// The loops of one kernel, which are bits of a word while it is planned.
inline constexpr unsigned maxLoopVariables = 64;
inline constexpr int maxThreads = 1024;

inline constexpr size_t maxExpressionLength = 100'000;
inline constexpr unsigned maxOperands = 256;
/// Brackets, calls and signs inside each other.
inline constexpr int maxNesting = 200;
/// Operations that each take the last one's result, as those of a long sum do.
inline constexpr unsigned maxChain = 1000;

inline constexpr size_t maxLineBytes = size_t{16} << 20;

} // namespace tenuis
