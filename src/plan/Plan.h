// Every decision about how one loop nest runs. The emitter follows a plan and decides nothing.
//
// Each choice is a variant whose kinds hold only their own data. What ties one choice to another is
// checked by `verify`.
#pragma once

#include "plan/LoopPlan.h"
#include "plan/NestModel.h"
#include "plan/PlanOptions.h"
#include "plan/ResultPlan.h"

namespace tenuis {

/// How the position in a level is found.
enum class Reach : uint8_t {
  Locate,  ///< By arithmetic, in a dense level.
  Iterate, ///< The level drives a loop.
  Search,  ///< By bisection, or in a dense level by testing that it is in range.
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

/// How the outermost loop is cut into chunks of equally many units of work.
namespace split {
/// Each coordinate is a unit.
struct ByCoordinates {};
/// Each entry of these operands is, and each coordinate too unless the loop skips empty ones.
struct ByEntries {
  std::vector<unsigned> operands;
  bool weighsCoordinates;
};
/// Each entry and each start of a row is, and a chunk may end inside the second loop, which walks
/// the operand's rows.
struct WithinRows {
  unsigned operand;
};
} // namespace split
using Split = std::variant<split::ByCoordinates, split::ByEntries, split::WithinRows>;

struct Threads {
  Split split;
  double costPerUnit;
  /// The least cost for which a thread is started.
  int64_t costPerWorker;
  /// The cost of a chunk, with several workers and with one.
  struct ChunkCosts {
    int64_t shared, alone;
  };
  /// None if each chunk needs much memory of its own, so that there is one for each worker.
  std::optional<ChunkCosts> chunkCosts;

  /// The operands whose entries are units of work.
  [[nodiscard]] llvm::ArrayRef<unsigned> operands() const;
  [[nodiscard]] bool weighsCoordinates() const;
};

/// How a sum in memory, such as a column sum of a CSR matrix, stays accurate. Now and then a step
/// shows the runtime the elements that it adds to: see `runtime/ScatteredSums.h`.
struct Sampling {
  /// The results that are sampled, which have the same subscripts.
  std::vector<unsigned> results;
  /// The first and the last such loop.
  unsigned outermost, innermost;
  /// The mean number of steps from one sample to the next.
  int64_t interval;
  /// How far apart the runs of elements that one step touches mostly start.
  int64_t stride;
  /// The loop has a second form without samples, for when it is short.
  bool hasPlainForm;
};

struct Plan {
  std::shared_ptr<const NestModel> model;
  std::vector<LoopPlan> loops;
  std::vector<OperandPlan> operands;
  /// One for each of the nest's kernels.
  std::vector<ResultPlan> results;
  /// None for a nest that always runs on one thread.
  std::optional<Threads> threads;
  std::optional<Sampling> sampling;
  /// Roughly nanoseconds on one core.
  double cost = 0;

  [[nodiscard]] const LoopVariable &variableAt(size_t depth) const {
    return model->variables[loops[depth].variable];
  }
  /// The deepest loop whose variable is in the set, or -1.
  [[nodiscard]] int depthOf(uint64_t variables) const;
  /// The estimated number of times that code inside this many loops runs.
  [[nodiscard]] double visitsInside(size_t count) const {
    return count ? loops[count - 1].visits : 1;
  }
  /// The estimated visits each time that the loop starts.
  [[nodiscard]] double lengthAt(size_t depth) const {
    return loops[depth].visits / visitsInside(depth);
  }
  /// Whether the loop looks its coordinates up in the level's table, and skips those that it lacks.
  /// `loops::Sifting` tests such tables many coordinates at a time.
  [[nodiscard]] bool isSieve(size_t depth, unsigned operand, Level level) const;
  /// Whether the test holds wherever code inside this many loops runs.
  [[nodiscard]] bool hasPassed(mlir::Value test, size_t count) const;
  /// Whether this many outer loops visit every point of theirs.
  [[nodiscard]] bool skipsNothing(unsigned count) const;
  /// Whether the loop walks in lanes, each of which is an entry of the result's row.
  [[nodiscard]] bool appendsInLanes(unsigned depth) const;
  /// Whether a strip of the operand serves every row of a tile, and so is first copied together.
  [[nodiscard]] bool isPacked(unsigned operand) const;
  [[nodiscard]] bool splitsRows() const {
    return threads && std::holds_alternative<split::WithinRows>(threads->split);
  }
  /// Whether the result is just the one operand, once that is converted.
  [[nodiscard]] bool onlyConverts() const;
};

/// The cheapest plan found, verified. None if no order of the loops suits every kernel.
std::optional<Plan> planNest(llvm::ArrayRef<Member> members, const PlanOptions &options);
/// The same for a kernel alone. Throws if it has no plan.
Plan planKernel(ir::KernelOp kernel, const PlanOptions &options);

/// Throws if the plan's choices contradict each other, which is a fault of the planner.
void verify(const Plan &plan);

/// The plan for a person to read.
std::string explain(const Plan &plan);

/// Notes the features of a plan that is emitted, for the differential test to count.
void noteFeatures(const Plan &plan);

} // namespace tenuis
