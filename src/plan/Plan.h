// Every decision about how one kernel runs. The emitter follows a plan and decides nothing.
#pragma once

#include "plan/KernelModel.h"
#include "plan/PlanOptions.h"

namespace tenuis {

/// How the position in a level is found.
enum class Reach : uint8_t {
  Locate,  ///< By arithmetic, in a dense level.
  Iterate, ///< The level drives a loop.
  Search,  ///< By bisection.
  Scatter, ///< In a table by coordinate, written when the parent is reached.
};

struct LevelStep {
  /// The loop inside which the position is known; -1 is before every loop.
  int depth;
  Reach reach;
};

/// How a tensor's elements lie across the lanes of the vector loop.
enum class LaneAccess : uint8_t {
  Uniform,
  Adjacent,
  Gathered,
  Spread, ///< Adjacent elements go to the lanes in which the operand is stored.
};

struct OperandPlan {
  /// As the loops read it, after any conversion.
  TensorUse use;
  bool isConverted = false;
  /// Empty unless the tensor is encoded.
  std::vector<LevelStep> levels;
  /// The loop inside which the element is known.
  int depth = -1;
  LaneAccess lanes = LaneAccess::Uniform;
};

struct Driver {
  unsigned operand;
  Level level;
};

/// An operand whose rows or elements a loop's coordinates pick from far apart in memory.
struct Prefetch {
  unsigned operand;
  /// How many adjacent elements each coordinate picks, if the operand is dense.
  int64_t elements = 1;
};

struct LoopPlan {
  unsigned variable;
  /// The levels that are merged to find the next coordinate. Without any, the loop counts.
  std::vector<Driver> drivers;
  /// Points handled at once, in vector lanes.
  int64_t lanes = 1;
  /// Lanes of the masked steps that finish a counting loop.
  int64_t tailLanes = 1;
  /// A walk is finished by a masked step too, rather than one entry at a time.
  bool masksTail = false;
  /// Copies of the body in a walk without lanes.
  int64_t copies = 1;
  /// If not zero, the drivers' coordinates are united with vectors of this many bits before the
  /// loop.
  unsigned unitingBits = 0;
  /// If not zero, a walk first tests this many entries at a time against the tables that it needs,
  /// and then visits those that were found.
  int64_t siftingLanes = 0;
  /// What the one driver's coordinates to come will pick is fetched ahead.
  std::vector<Prefetch> prefetched;
  bool prefetchesResult = false;
  /// So are the drivers' own coordinates and values.
  bool prefetchesStreams = false;
  /// An unrolled reduction is folded on its own and then into the element, which shortens the chain
  /// of operations that each wait for the last.
  bool foldsApart = false;
  /// If not zero, a run of more steps than this is summed in blocks, which are compensated.
  int64_t mostPlainSteps = 0;
  /// The estimated number of times that the loop's body runs in all.
  double visits = 0;
  /// The same for its steps, some of which find nothing to visit.
  double steps = 0;
};

/// How the result is put together.
enum class Assembly : uint8_t {
  Dense,     ///< Written in place.
  Pattern,   ///< An operand's positions and coordinates, with values written in place.
  Append,    ///< Inserted in storage order.
  Workspace, ///< Each row is gathered in a dense array and then inserted.
  Refill,    ///< The same loops, but into the pattern of the call's output.
  Counting,  ///< Rows are counted in one pass and filled in a second.
  Collect,   ///< Terms are listed, then sorted and combined.
};

/// How the outermost loop is shared among threads.
enum class Threading : uint8_t {
  None,
  Disjoint, ///< Chunks write different elements.
  Private,  ///< Each chunk has a copy of the result, and the copies are combined.
  Pieces,   ///< Each chunk builds a piece of the result, and the pieces are joined.
};

/// Long sums in memory are found by sampling the steps of the loops that reduce into them.
struct Sampling {
  /// The first and the last such loop.
  unsigned outermost, innermost;
  /// The mean number of steps from one sample to the next.
  int64_t interval;
  /// The loop has a second form without samples, for when it is short.
  bool hasPlainForm = false;
};

struct Plan {
  std::shared_ptr<const KernelModel> model;
  std::vector<LoopPlan> loops;
  std::vector<OperandPlan> operands;

  Assembly assembly = Assembly::Dense;
  /// From this loop inwards the result's element stays the same, so it is kept in a register.
  unsigned accumulateFrom = 0;
  /// For Append and Workspace, the loop that starts a row of the result's last level.
  unsigned rowFrom = 0;
  /// For Append, room for a row is reserved once and its entries are written without checks.
  bool reservesRows = false;
  /// For Collect, generated code sorts the terms and combines those of one element: in each piece,
  /// which keeps a piece as small as its part of the result, or else in the whole list.
  bool combinesPieces = false, combinesWhole = false;
  /// No element is stored twice, so none has to be loaded.
  bool storesOnce = false;
  /// Every element is stored, so the result need not be filled first.
  bool storesAll = false;
  /// How many floating-point terms may be added with no care for rounding.
  int64_t plainTerms = 0;
  /// The register may get more, from many runs of the last loop or from a merge, so it counts them.
  bool compensates = false;
  /// The register starts empty and joins the element in memory last, which then rounds once a step.
  bool addsApart = false;
  std::optional<Sampling> sampling;

  Threading threading = Threading::None;
  /// The operands by whose entries the outermost loop is split. Each entry is a unit of work, and
  /// with `weighsCoordinates` so is each coordinate.
  std::vector<unsigned> splitOperands;
  bool weighsCoordinates = true;
  /// Chunks may also end inside the second loop, which walks the one operand's rows. That weighs
  /// coordinates, so that each unit of work is either the start of a row or an entry.
  bool splitsRows = false;
  double costPerUnit = 1, resultEntriesPerUnit = 1;
  /// The least cost for which a thread is started.
  double workPerThread = 0;

  /// Roughly nanoseconds on one core.
  double cost = 0;
  double resultEntries = 0;

  [[nodiscard]] const LoopVariable &variableAt(size_t depth) const {
    return model->variables[loops[depth].variable];
  }
  /// Whether the loop skips every coordinate that the level's table lacks.
  [[nodiscard]] bool isSieve(size_t depth, unsigned operand, Level level) const {
    const LevelStep &step = operands[operand].levels[level];
    return step.reach == Reach::Scatter && step.depth == static_cast<int>(depth) &&
           operands[operand].use.levelSubscripts[level].is(loops[depth].variable) &&
           model->visited.needs(operand);
  }
  /// Whether the loop counts or walks one level's coordinates, and so knows its length at the
  /// start.
  [[nodiscard]] bool hasKnownLength(size_t depth) const {
    const std::vector<Driver> &drivers = loops[depth].drivers;
    return drivers.empty() || (drivers.size() == 1 && model->visited.needs(drivers[0].operand) &&
                               operands[drivers[0].operand].use.encoding[drivers[0].level].unique);
  }
  /// Whether the last loop's terms can be counted by its steps.
  [[nodiscard]] bool countsTermsBySteps() const {
    return !loops.empty() && hasKnownLength(loops.size() - 1) && !loops.back().siftingLanes;
  }
  /// The estimated visits each time that the loop starts.
  [[nodiscard]] double lengthAt(size_t depth) const {
    return loops[depth].visits / (depth ? loops[depth - 1].visits : 1);
  }
};

/// The cheapest plan found. Throws if the kernel has none.
Plan planKernel(ir::KernelOp kernel, const PlanOptions &options);

/// The plan for a person to read.
std::string explain(const Plan &plan);

} // namespace tenuis
