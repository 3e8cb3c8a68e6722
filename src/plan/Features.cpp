// Notes the features of a chosen plan, for the differential test to count.

#include "plan/Plan.h"
#include "runtime/Paths.h"

namespace tenuis {

namespace {

void noteLoop(const Plan &plan, const LoopPlan &loop, bool isInnermost) {
  notePath(Path::BlockedLoops, plan.model->variables[loop.variable].block > 1);
  notePath(Path::SumInBlocks, loop.sumBlocks.has_value());
  notePath(Path::LimitedLoop, !loop.limits.empty());
  notePath(Path::GatedLoop, !loop.gates.empty());
  if (const Prefetches *prefetches = loop.prefetches()) {
    notePath(Path::PrefetchedOperand, !prefetches->operands.empty());
    notePath(Path::PrefetchedResult, !prefetches->results.empty());
    notePath(Path::PrefetchedStream, prefetches->stream);
  }
  auto note = llvm::makeVisitor(
      [&](const loops::Counting &counting) {
        notePath(isInnermost ? Path::CountingLanes : Path::RegisterTile, counting.lanes > 1);
        notePath(Path::FoldingApart, counting.foldsApart);
        notePath(Path::PrefetchedGather,
                 !counting.prefetches.operands.empty() || !counting.prefetches.results.empty());
      },
      [](const loops::Walking &walking) {
        notePath(Path::WalkingLanes, walking.lanes > 1);
        notePath(Path::MaskedWalk, walking.masksTail);
        notePath(Path::CopiedBody, walking.copies > 1);
      },
      [](const loops::Tiling &) { notePath(Path::Tiling); },
      [](const loops::Sifting &) { notePath(Path::Sifting); },
      [](const loops::Merging &merging) {
        notePath(Path::Merge, merging.drivers.size() > 1);
        notePath(Path::Overwriting, merging.overwrites);
      },
      [](const loops::Uniting &uniting) {
        notePath(uniting.lanes > 1 ? Path::UnionInLanes : Path::Union);
      });
  std::visit(note, loop.kind);
}

void noteAssembly(const Assembly &chosen, bool hasThreads) {
  auto inPieces = [&](Path path) {
    notePath(path);
    notePath(Path::Pieces, hasThreads);
  };
  auto note = llvm::makeVisitor(
      [&](const assembly::InPlace &inPlace) {
        using enum assembly::InPlace::Overlap;
        notePath(inPlace.patternOperand ? Path::OnPattern : Path::InPlace);
        notePath(Path::DisjointChunks, hasThreads && inPlace.overlap == None);
        notePath(Path::PrivateCopies, inPlace.overlap == Copies);
        notePath(Path::SplitRowsWithCarries, inPlace.overlap == Carries);
      },
      [](const assembly::PassedOn &) { notePath(Path::PassedOn); },
      [&](const assembly::Appended &appended) {
        inPieces(appended.reservesRowsAt ? Path::AppendedRows : Path::AppendedElements);
      },
      [&](const assembly::ThroughWorkspace &) { inPieces(Path::Workspace); },
      [&](const assembly::SortedRows &) { inPieces(Path::SortedRows); },
      [&](const assembly::Collected &collected) {
        using enum assembly::Collected::Combining;
        inPieces(collected.combining == EachPiece   ? Path::CombinedPieces
                 : collected.combining == WholeList ? Path::CombinedWhole
                                                    : Path::Collecting);
      },
      [&](const assembly::Selected &selected) {
        constexpr std::array paths{Path::SelectedInOrder, Path::SelectedFromWorkspace,
                                   Path::SelectedFromDenseRow};
        inPieces(paths[static_cast<size_t>(selected.row)]);
      },
      [](const assembly::Refilled &) { notePath(Path::Refill); },
      [](const assembly::Counted &) { notePath(Path::Counting); });
  std::visit(note, chosen);
}

void noteSharing(const Plan &plan) {
  notePath(Path::SharedCursor, plan.model->inputs.size() > plan.operands.size());
  notePath(Path::SharedSampling, plan.sampling && plan.sampling->results.size() > 1);
  for (const ResultPlan &result : llvm::drop_begin(plan.results)) {
    bool follows = result.depth < plan.loops.size();
    notePath(follows ? Path::Follower : Path::SharedLoops);
    notePath(follows ? Path::FollowerInLanes : Path::SharedLanes,
             plan.loops[result.depth - 1].lanes() > 1);
    notePath(Path::FollowerOnPattern, follows && !plan.skipsNothing(result.depth));
    notePath(Path::SharedSplitRows, plan.splitsRows());
  }
}

} // namespace

void noteFeatures(const Plan &plan) {
  for (const OperandPlan &operand : plan.operands) {
    notePath(Path::ConvertedOperand, operand.isConverted);
    notePath(Path::UnsortedRows, operand.use.hasUnsortedRows);
    notePath(Path::GuardedAccess, operand.use.isGuarded);
    notePath(Path::Gather,
             llvm::any_of(operand.use.subscripts, std::mem_fn(&Subscript::gatheredBy)));
    for (const LevelStep &step : operand.levels) {
      notePath(Path::Bisection, step.reach == Reach::Search);
      notePath(Path::ScatteredTable, step.reach == Reach::Scatter);
    }
  }
  for (const LoopPlan &loop : plan.loops)
    noteLoop(plan, loop, &loop == &plan.loops.back());
  for (const ResultPlan &result : plan.results) {
    notePath(Path::EarlyExit, plan.model->decidedBy && result.accumulateFrom < result.depth);
    notePath(Path::CompensatedElement, result.sum.counting != RegisterSum::Counting::None);
    notePath(Path::AnnihilatedOperation, !result.kernel->annihilated.empty());
    notePath(Path::FilteredTerms, result.filters && !result.kernel->filters);
    noteAssembly(result.assembly, plan.threads.has_value());
  }
  notePath(Path::RowsInLanes, !plan.loops.empty() && plan.appendsInLanes(plan.loops.size() - 1));
  notePath(Path::SampledSums, plan.sampling.has_value());
  notePath(Path::Sweep, plan.model->swept.has_value());
  notePath(Path::SelectedWhileProduced, plan.model->selection && plan.model->selection->epilogue);
  notePath(Path::SplitByStoredRows, plan.threads && !plan.threads->weighsCoordinates());
  notePath(Path::SplitRows, plan.splitsRows());
  notePath(Path::SplitRowsOfSparseLoop, plan.splitsRows() && !plan.loops.front().counts());
  noteSharing(plan);
}

} // namespace tenuis
