// Every size, cost or share at which Tenuis takes another path. None of them changes what a result
// means, so the differential test moves them until small cases run the code of large ones.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenuis {

// Work and costs are in rough nanoseconds.
#define TENUIS_FOR_EACH_THRESHOLD(X)                                                               \
  /* Specialising. All smaller sizes share one bucket. */                                          \
  X(int64_t, leastBound, 32)                                                                       \
  /* A dense size up to this is compiled in, if an operand has enough entries to repay that. */    \
  X(int64_t, largestExactSize, 256)                                                                \
  X(int64_t, leastEntriesForExactSizes, 1 << 14)                                                   \
  /* A row is long if it has more than one such share of a large matrix's entries. */              \
  X(int64_t, longRowShares, 16)                                                                    \
  X(int64_t, leastEntriesForLongRows, 1 << 16)                                                     \
                                                                                                   \
  /* Rewriting. Starting a kernel costs this much. */                                              \
  X(double, kernelCost, 300)                                                                       \
  /* The estimates are rough, so a rewrite must be this many times cheaper. */                     \
  X(double, marginToReorder, 1.5)                                                                  \
  X(double, marginToDistribute, 4)                                                                 \
  /* A distributed sum is computed again if its terms are this many times greater than it is, */   \
  X(double, mostCancellation, 256)                                                                 \
  /* as it was written, or else in quadruple precision, which is this many times slower. */        \
  X(double, quadrupleSlowdown, 40)                                                                 \
  /* Above this share of present terms, visiting every point is as cheap as counting them. */      \
  X(double, densestWorthCounting, 0.3)                                                             \
  /* A denser mask does not repay a sparse temporary. */                                           \
  X(double, densestMask, 0.25)                                                                     \
  /* Fusing stops at this many ops, so that chains of reuse cannot grow a body without bound. */   \
  X(int64_t, largestFusedBody, 400)                                                                \
  /* More kernels in one loop nest would run short of registers. */                                \
  X(int64_t, mostKernelsInNest, 8)                                                                 \
  /* A body with more sparse operands than this is computed in parts. */                           \
  X(int64_t, mostMergedOperands, 8)                                                                \
  /* Less work than this does not repay the compiling of what saves only a constant factor. */     \
  X(double, leastCostWorthTuning, 100'000)                                                         \
                                                                                                   \
  /* Planning. Up to this many loops every order is tried; beyond, one loop moves at a time. */    \
  X(int64_t, exhaustiveLoops, 4)                                                                   \
  /* A table by coordinate may have this many slots, and more for each stored entry. */            \
  X(double, affordableSlots, 1 << 16)                                                              \
  X(double, affordableSlotsPerEntry, 16)                                                           \
  /* A loop of a known extent up to this is unrolled. */                                           \
  X(int64_t, longestUnrolledLoop, 8)                                                               \
  /* Rows of this many entries repay lanes, or copies of a body of at most so many ops. */         \
  X(double, leastLongWalk, 12)                                                                     \
  X(int64_t, largestCopiedBody, 8)                                                                 \
  /* Up to this many entries are looked up sooner than a vector is gathered. */                    \
  X(double, longestUnsiftedWalk, 6)                                                                \
  /* An array with more elements is taken to miss the cache. */                                    \
  X(double, cachedElements, 1 << 17)                                                               \
  /* A matrix with more entries, or an array with more elements, is fetched ahead. */              \
  X(double, prefetchedEntries, 1 << 21)                                                            \
  X(double, prefetchedElements, 1 << 20)                                                           \
  /* A dense product packs a strip for so many rows, if it is short enough to stay in the cache.   \
   */                                                                                              \
  X(int64_t, rowsInTile, 96)                                                                       \
  X(double, longestPackedStrip, 8192)                                                              \
                                                                                                   \
  /* Sums. One in a register is compensated after each block of this many terms. */                \
  X(int64_t, singlesAddedPlainly, 32)                                                              \
  X(int64_t, doublesAddedPlainly, 128)                                                             \
  /* A strip of singles takes longer to compensate, and is spared up to this many blocks. */       \
  X(int64_t, blocksInPlainStrip, 8)                                                                \
  /* Those in memory are looked at once in about this many steps. */                               \
  X(int64_t, stepsPerSampleOfSingles, 32)                                                          \
  X(int64_t, stepsPerSampleOfDoubles, 192)                                                         \
                                                                                                   \
  /* Threads. Less work than this is not worth one. */                                             \
  X(int64_t, workPerThread, 4000)                                                                  \
  /* Chunks are small enough to even out the threads and to build their pieces in cache. */        \
  X(int64_t, workPerChunk, 100'000)                                                                \
  X(int64_t, workPerLonePiece, 500'000'000)                                                        \
  X(int64_t, entriesPerThread, 16384)                                                              \
  X(int64_t, filledBytesPerThread, 1 << 20)                                                        \
                                                                                                   \
  /* Sorting. A bucket of this many entries and its scratch space fit the second-level cache. */   \
  X(int64_t, bucketEntries, 8192)                                                                  \
  /* Up to this many, comparing is faster than clearing and summing counters. */                   \
  X(int64_t, mostEntriesCompared, 64)                                                              \
  X(int64_t, mostEntriesCountedIntoRows, 1 << 19)                                                  \
  /* A row's slots are found by scanning the workspace if it has at most this many for each. */    \
  X(int64_t, flagsScannedPerSlot, 64)                                                              \
  X(int64_t, mostSlotsCompared, 8)

struct Thresholds {
#define TENUIS_DECLARE(Type, name, value) Type name = value;
  TENUIS_FOR_EACH_THRESHOLD(TENUIS_DECLARE)
#undef TENUIS_DECLARE

  /// Throws if no threshold has the name.
  void set(std::string_view name, double value);
  /// `name=value` for each, with spaces between.
  [[nodiscard]] std::string str() const;

  bool operator==(const Thresholds &) const = default;
};

/// The ones in force, which are part of every cache key.
extern const Thresholds &thresholds;

/// For tests. Nothing may be compiling or computing meanwhile.
void overrideThresholds(const Thresholds &values);

} // namespace tenuis
