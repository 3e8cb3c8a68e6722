// The rewrites, plan features and runtime paths that only some inputs get. Each notes that it was
// taken, and the differential test fails if its cases leave one out.
#pragma once

#include <cstdint>
#include <string>

namespace tenuis {

// clang-format off
#define TENUIS_FOR_EACH_PATH(X)                                                                    \
  /* Specialising and rewriting. */                                                                \
  X(ExactSize) X(Sharing) X(Fusion) X(Masking) X(CountingAbsentTerms) X(ContractionOrder)          \
  X(TrackedPresence) X(Distribution) X(WiderFallback) X(WrittenFallback) X(WidenedHalfSum)         \
  X(Restriction) X(MaskingEachRead) X(CountingRepeatedTerms) X(SplitBackground) X(SplitWideBody)   \
  X(DenseTransposition) X(Flattening) X(Tiling) X(ThroughDense) X(SplitLongProduct)                \
  X(MaskingOfDense)                                                                                \
  /* Planning: orders and operands. */                                                             \
  X(SearchByMoves) X(ConvertedOperand) X(BlockedLoops) X(Bisection) X(ScatteredTable) X(Merge)     \
  X(UnsortedRows) X(Overwriting)                                                                   \
  /* Conditions, gathering, selecting and recurrences. */                                          \
  X(LimitedLoop) X(GatedLoop) X(FilteredTerms) X(MaskingByCondition) X(TabulatedCondition)         \
  X(Gather) X(GuardedAccess) X(InvertedSubscript) X(GatheredApart) X(ScatterInPlace)               \
  X(SelectedInOrder) X(SelectedFromWorkspace) X(SelectedFromDenseRow) X(SelectedWhileProduced)     \
  X(ScatterIntoPattern) X(SortedRows) X(RowsInLanes) X(PrefetchedGather) X(Sweep)                  \
  /* Kernels that share loops. */                                                                  \
  X(SharedLoops) X(SharedLanes) X(SharedSampling) X(SharedSplitRows) X(SharedCursor) X(PassedOn)   \
  X(Follower) X(FollowerInLanes) X(FollowerOnPattern)                                              \
  /* Loops. */                                                                                     \
  X(CountingLanes) X(RegisterTile) X(WalkingLanes) X(MaskedWalk) X(CopiedBody) X(FoldingApart)     \
  X(Union) X(UnionInLanes) X(Sifting) X(PrefetchedOperand) X(PrefetchedResult) X(PrefetchedStream) \
  X(EarlyExit) X(CompensatedElement) X(SumInBlocks)      X(SampledSums) X(AnnihilatedOperation)    \
  /* Results. */                                                                                   \
  X(InPlace) X(OnPattern) X(AppendedElements) X(AppendedRows) X(Workspace) X(Refill) X(Counting)   \
  X(Collecting) X(CombinedPieces) X(CombinedWhole)                                                 \
  /* Threads. */                                                                                   \
  X(DisjointChunks) X(PrivateCopies) X(Pieces) X(SplitByStoredRows) X(SplitRows)                   \
  X(SplitRowsWithCarries) X(SplitRowsOfSparseLoop)                                                 \
  /* The runtime. */                                                                               \
  X(SeveralWorkers) X(SeveralChunksPerWorker) X(ThreadedFill) X(ThreadedConversion)                \
  X(JoinedPieces) X(SortInBuckets) X(SortByDigits) X(SortByComparing) X(CountedIntoRows)           \
  X(Duplicates) X(SlotsByNetwork) X(SlotsByFlags) X(SlotsByBitmap) X(SlotsByComparing)             \
  X(SumSetAside) X(DealtIntoRows)
// clang-format on

enum class Path : uint8_t {
#define TENUIS_DECLARE(Name) Name,
  TENUIS_FOR_EACH_PATH(TENUIS_DECLARE)
#undef TENUIS_DECLARE
};

/// Cheap enough to call for each row, from any thread.
void notePath(Path path, bool isTaken = true);

/// `name=1` for each path that was taken since the last call, and `name=0` for the others.
std::string collectPaths();

} // namespace tenuis
