// The weights of the cost model, in rough nanoseconds. `runtime/Thresholds.h` has the limits.
#pragma once

namespace tenuis::cost {

// Loops.
inline constexpr double countedLoop = 1;
/// The length of a sparse loop is hard to predict.
inline constexpr double sparseLoop = 4;
inline constexpr double countedStep = 0.2;
inline constexpr double sparseStep = 0.4;
inline constexpr double mergeStep = 2.5;
inline constexpr double scalarOp = 0.1;
/// What a function such as `exp` costs more outside vector lanes than in them.
inline constexpr double scalarFunction = 4;

// Lookups.
inline constexpr double bisectionStep = 2.5;
inline constexpr double scatterWrite = 0.7;
inline constexpr double scatterRead = 1;

// Elements of dense arrays.
inline constexpr double adjacentAccess = 0.2;
inline constexpr double cachedAccess = 0.5;
inline constexpr double distantAccess = 2;
/// Bringing an element of any tensor into the cache, once for each loop nest that reads it.
inline constexpr double fetch = 0.5;

// Results, for each store.
inline constexpr double append = 1.5;
inline constexpr double workspaceStore = 1;
inline constexpr double workspaceDrain = 4;
inline constexpr double counting = 5;
inline constexpr double collect = 20;

/// For each entry of a converted operand.
inline constexpr double transposition = 6;
inline constexpr double conversion = 22;

// Whole kernels, as the algebra prices them before any is planned.
inline constexpr double sparseTerm = 1.5;
inline constexpr double denseTerm = 0.3;
/// For each entry of a union.
inline constexpr double mergedEntry = 4;
/// For each entry of a temporary.
inline constexpr double sparseTemporary = 6;
inline constexpr double denseTemporary = 1;

/// The factor on a plan whose threads cannot write the result directly.
inline constexpr double poorThreading = 1.3;
/// The factor on a dense product that is taken in tiles.
inline constexpr double tiling = 0.3;

} // namespace tenuis::cost
