// Questions that a plan's choices answer.

#include "plan/Plan.h"

namespace tenuis {

llvm::ArrayRef<Driver> LoopPlan::drivers() const {
  auto driversOf = [](const auto &loop) -> llvm::ArrayRef<Driver> {
    if constexpr (requires { loop.drivers; })
      return loop.drivers;
    else if constexpr (requires { loop.driver; })
      return loop.driver;
    else
      return {};
  };
  return std::visit(driversOf, kind);
}

bool LoopPlan::isDrivenBy(unsigned operand) const {
  return llvm::any_of(drivers(), [&](Driver driver) { return driver.operand == operand; });
}

int64_t LoopPlan::lanes() const {
  return std::visit(llvm::makeVisitor([](const loops::Sifting &) { return int64_t{1}; },
                                      [](const loops::Merging &) { return int64_t{1}; },
                                      [](const loops::Tiling &) { return int64_t{1}; },
                                      [](const auto &loop) { return loop.lanes; }),
                    kind);
}

const Prefetches *LoopPlan::prefetches() const {
  if (const auto *walking = as<loops::Walking>())
    return &walking->prefetches;
  const auto *sifting = as<loops::Sifting>();
  return sifting ? &sifting->prefetches : nullptr;
}

std::optional<unsigned> ResultPlan::rowLoop() const {
  if (const auto *appended = as<assembly::Appended>())
    return appended->reservesRowsAt;
  if (const auto *workspace = as<assembly::ThroughWorkspace>())
    return workspace->rowFrom;
  if (const auto *sorted = as<assembly::SortedRows>())
    return sorted->rowFrom;
  if (const auto *selected = as<assembly::Selected>())
    return selected->rowFrom;
  return as<assembly::Refilled>() ? std::optional(1U) : std::nullopt;
}

llvm::ArrayRef<unsigned> Threads::operands() const {
  if (const auto *rows = std::get_if<split::WithinRows>(&split))
    return rows->operand;
  const auto *entries = std::get_if<split::ByEntries>(&split);
  return entries ? llvm::ArrayRef(entries->operands) : llvm::ArrayRef<unsigned>();
}

bool Threads::weighsCoordinates() const {
  const auto *entries = std::get_if<split::ByEntries>(&split);
  return !entries || entries->weighsCoordinates;
}

int Plan::depthOf(uint64_t variables) const {
  int depth = static_cast<int>(loops.size()) - 1;
  while (depth >= 0 && !(variables >> loops[depth].variable & 1))
    --depth;
  return depth;
}

bool Plan::isSieve(size_t depth, unsigned operand, Level level) const {
  const LevelStep &step = operands[operand].levels[level];
  return step.reach == Reach::Scatter && std::cmp_equal(step.depth, depth) &&
         operands[operand].use.levelSubscripts[level].is(loops[depth].variable) &&
         model->visited.needs(operand);
}

bool Plan::hasPassed(mlir::Value test, size_t count) const {
  return llvm::any_of(llvm::ArrayRef(loops).take_front(count), [&](const LoopPlan &loop) {
    return llvm::any_of(llvm::concat<const PointTest *const>(loop.limits, loop.gates),
                        [&](const PointTest *own) { return own->value == test; });
  });
}

bool Plan::appendsInLanes(unsigned depth) const {
  return loops[depth].as<loops::Walking>() && loops[depth].lanes() > 1 &&
         results.front().as<assembly::Appended>() && results.front().rowLoop() == depth;
}

bool Plan::isPacked(unsigned operand) const {
  size_t count = loops.size();
  const TensorUse &use = operands[operand].use;
  return count >= 3 && loops[count - 3].as<loops::Tiling>() &&
         !use.uses(loops[count - 3].variable) && use.uses(loops[count - 2].variable) &&
         use.uses(loops[count - 1].variable);
}

bool Plan::skipsNothing(unsigned count) const {
  if (llvm::any_of(model->tests,
                   [&](const PointTest &test) { return hasPassed(test.value, count); }))
    return false;
  // A point is skipped only for an operand that has met a sparse level by then.
  return model->visited.holds([&](unsigned operand) {
    return llvm::none_of(operands[operand].levels, [&](const LevelStep &step) {
      return step.reach != Reach::Locate && step.depth < static_cast<int>(count);
    });
  });
}

bool Plan::onlyConverts() const {
  const KernelModel &kernel = model->kernels.front();
  ir::KernelOp op = kernel.op;
  if (results.size() != 1 || model->selection || op.getInputCount() != 1 ||
      !operands[0].isConverted || op.getDestination() || op.combines() ||
      op.getInputs()[0].getType() == op.getType() || kernel.filters || model->hasSideEffects ||
      op.getTermValue() != op.getBody().getArgument(0) || model->visited != Formula::stored(0))
    return false;
  const TensorUse &source = operands[0].use, &result = kernel.result;
  return source.encoding.map == result.encoding.map &&
         source.encoding.levelTypes == result.encoding.levelTypes &&
         cast<mlir::ShapedType>(op.getInputs()[0].getType()).getShape() ==
             op.getType().getShape() &&
         source.subscripts.size() == loops.size() && source.subscripts == result.subscripts &&
         llvm::all_of(llvm::enumerate(loops), [&](auto loop) {
           return source.levelSubscripts[loop.index()].is(loop.value().variable);
         });
}

} // namespace tenuis
