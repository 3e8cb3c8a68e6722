// Notes the features of a chosen plan, for the differential test to count.

#include "plan/Schedule.h"
#include "runtime/Paths.h"

namespace tenuis {

namespace {

void noteLoop(const Plan &plan, const LoopPlan &loop, bool isInnermost) {
  bool hasLanes = loop.lanes > 1, counts = loop.drivers.empty();
  notePath(Path::BlockedLoops, plan.model->variables[loop.variable].block > 1);
  notePath(Path::Merge, loop.drivers.size() > 1 && !loop.unitingBits);
  notePath(Path::CountingLanes, hasLanes && counts && isInnermost);
  notePath(Path::RegisterTile, hasLanes && !isInnermost);
  notePath(Path::WalkingLanes, hasLanes && loop.drivers.size() == 1);
  notePath(Path::MaskedWalk, hasLanes && !counts && loop.masksTail);
  notePath(Path::CopiedBody, loop.copies > 1);
  notePath(Path::FoldingApart, loop.foldsApart);
  notePath(Path::Union, loop.unitingBits && !hasLanes);
  notePath(Path::UnionInLanes, loop.unitingBits && hasLanes);
  notePath(Path::SumInBlocks, loop.mostPlainSteps > 0);
  notePath(Path::Sifting, loop.siftingLanes > 0);
  notePath(Path::PrefetchedOperand, !loop.prefetched.empty());
  notePath(Path::PrefetchedResult, loop.prefetchesResult);
  notePath(Path::PrefetchedStream, loop.prefetchesStreams);
}

Path pathOfAssembly(const Plan &plan) {
  switch (plan.assembly) {
  case Assembly::Dense:
    return Path::InPlace;
  case Assembly::Pattern:
    return Path::OnPattern;
  case Assembly::Append:
    return plan.reservesRows ? Path::AppendedRows : Path::AppendedElements;
  case Assembly::Workspace:
    return Path::Workspace;
  case Assembly::Refill:
    return Path::Refill;
  case Assembly::Counting:
    return Path::Counting;
  case Assembly::Collect:
    break;
  }
  return plan.combinesPieces  ? Path::CombinedPieces
         : plan.combinesWhole ? Path::CombinedWhole
                              : Path::Collecting;
}

void noteThreading(const Plan &plan) {
  if (plan.threading == Threading::None)
    return;
  notePath(Path::DisjointChunks, plan.threading == Threading::Disjoint);
  notePath(Path::PrivateCopies, plan.threading == Threading::Private);
  notePath(Path::Pieces, plan.threading == Threading::Pieces);
  notePath(Path::SplitByStoredRows, !plan.weighsCoordinates);
  notePath(Path::SplitRows, plan.splitsRows);
  notePath(Path::SplitRowsWithCarries, plan.splitsRows && plan.accumulateFrom == 1);
  notePath(Path::SplitRowsOfSparseLoop, plan.splitsRows && !plan.loops.front().drivers.empty());
}

} // namespace

void noteFeatures(const Plan &plan) {
  for (const OperandPlan &operand : plan.operands) {
    notePath(Path::ConvertedOperand, operand.isConverted);
    for (const LevelStep &step : operand.levels) {
      notePath(Path::Bisection, step.reach == Reach::Search);
      notePath(Path::ScatteredTable, step.reach == Reach::Scatter);
    }
  }
  for (const LoopPlan &loop : plan.loops)
    noteLoop(plan, loop, &loop == &plan.loops.back());
  notePath(Path::EarlyExit, plan.model->decidedBy && plan.accumulateFrom < plan.loops.size());
  notePath(Path::CompensatedElement, plan.compensates);
  notePath(Path::SampledSums, plan.sampling.has_value());
  notePath(Path::AnnihilatedOperation, !plan.model->annihilated.empty());
  notePath(pathOfAssembly(plan));
  noteThreading(plan);
}

} // namespace tenuis
