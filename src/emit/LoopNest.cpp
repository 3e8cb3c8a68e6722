#include "emit/LoopNest.h"

#include "emit/RuntimeCalls.h"
#include "emit/ScalarBody.h"

namespace tenuis {

using namespace mlir;

LoopNest::LoopNest(Builder &b, ir::KernelOp kernel, const Plan &plan, const Operands &operands)
    : b(b), kernel(kernel), plan(plan), operands(operands), tables(operands.allocateTables()) {
  for (auto [depth, loop] : llvm::enumerate(plan.loops))
    if (loop.unitingBits)
      allocateKeys(depth);
  if (plan.sampling)
    scatteredSums = onStack(b, b.index(0));
}

void LoopNest::release() {
  for (auto [level, table] : tables)
    freeBuffer(b, table);
  for (auto [depth, buffers] : keys)
    for (Value buffer : buffers)
      freeBuffer(b, buffer);
  if (scatteredSums)
    callRuntime(b, "tenuis_rt_release_sums", scatteredSums);
}

void LoopNest::emit(ResultWriter &resultWriter, const Chunk &part) {
  writer = &resultWriter;
  chunk = part;
  if (Value result = writer->buffer())
    for (auto [operand, input] : llvm::enumerate(kernel.getInputs()))
      if (input != kernel.getDestination())
        assumeApart(b, result, operands.values(operand));
  enter(-1, operands.origin());
}

Val LoopNest::isPresent(const Point &point, const Walks &walks,
                        function_ref<Val(size_t)> ofDriver) {
  return plan.model->visited.evaluate(b.boolean(false), b.boolean(true), [&](unsigned operand) {
    for (auto [number, walked] : llvm::enumerate(walks))
      if (walked.driver.operand == operand)
        return ofDriver(number);
    return point.cursors[operand].isAlive;
  });
}

/// The body of the loop at `depth`, whose variable and drivers the point already has.
void LoopNest::enter(int depth, Point point) {
  operands.lookUp(point, depth, tables);
  bool mayHaveDied =
      depth < 0 || llvm::any_of(
                       plan.operands,
                       [&](const OperandPlan &operand) {
                         return llvm::any_of(operand.levels, [&](const LevelStep &step) {
                           return step.depth == depth && step.reach != Reach::Locate;
                         });
                       });
  b.ifThen(mayHaveDied && !point.lanes.united ? isPresent(point) : b.boolean(true), [&] {
    for (auto [operand, cursor] : llvm::enumerate(point.cursors))
      if (plan.model->visited.needs(operand))
        cursor.isAlive = b.boolean(true);
    operands.arrive(point, depth, tables);
    auto inner = static_cast<unsigned>(depth + 1);
    auto innerLoops = [&] {
      if (inner != plan.accumulateFrom)
        return loopOrBody(inner, point);
      return sampler.isShowing ? show(point) : accumulate(inner, point);
    };
    innerLoops();
    if (sampler.wait && inner == plan.sampling->innermost + 1)
      sampleNowAndThen(innerLoops);
  });
}

void LoopNest::accumulate(unsigned depth, const Point &point) {
  Value initial = plan.addsApart ? b.broadcast(neutralOf(b, kernel), point.lanes.count)
                                 : writer->initial(point);
  Accumulator value(b, kernel, initial, plan.compensates ? plan.plainTerms : 0);
  Variable reached(b, b.boolean(false));
  element = &value;
  isReached = &reached;
  loopOrBody(depth, point);
  Value result = value.result();
  if (plan.addsApart)
    result = emitCombine(b, kernel, writer->initial(point), result);
  writer->store(point, result, *reached);
}

void LoopNest::body(const Point &point) {
  Term term = emitTerm(b, kernel, plan, point, **element);
  if (!kernel.combines() && !term.counts.constant()) {
    element->replace(b.select(term.counts, term.value, **element));
    isReached->set(**isReached | term.counts);
    return;
  }
  b.ifThen(term.counts, [&] {
    // Lanes past the end are never stored, but those of a reduction are combined.
    bool combinesLanes = point.lanes.mask && plan.model->variables[point.lanes.variable].reduces;
    element->combine(term.value, combinesLanes ? point.lanes.mask : nullptr);
    if (!plan.countsTermsBySteps())
      element->count(b.index(1));
    isReached->set(b.boolean(true));
  });
}

void LoopNest::loopOrBody(unsigned depth, const Point &point) {
  if (depth == plan.loops.size())
    return body(point);
  Span range = depth == 0 && chunk.coordinates
                   ? *chunk.coordinates
                   : Span{b.index(0), operands.extent(plan.loops[depth].variable)};
  Walks walks = startWalks(depth, point, range);
  auto mostSteps = [&] {
    Val stored = b.index(0);
    for (const Walk &walked : walks)
      stored = stored + walked.span.length();
    Val visitsAll = walks.empty()
                        ? b.boolean(true)
                        : isPresent(point, walks, [&](size_t) { return b.boolean(false); });
    return b.select(visitsAll, range.length(), stored);
  };
  auto plainLoop = [&] {
    if (walks.empty())
      return count(depth, point, range);
    if (plan.hasKnownLength(depth))
      return walk(depth, point, walks.front());
    if (plan.loops[depth].unitingBits)
      return unite(depth, point, walks);
    merge(depth, point, range, walks);
  };
  auto loop = [&] {
    if (plan.sampling && depth == plan.sampling->outermost)
      return whileSampling(mostSteps(), plainLoop);
    plainLoop();
    // Lanes reach the element as one term, beside the few that are left over after them.
    if (int64_t lanes = plan.loops[depth].lanes;
        plan.compensates && depth + 1 == plan.loops.size() && plan.countsTermsBySteps())
      element->count(lanes > 1 ? mostSteps().min(lanes) : mostSteps());
  };
  if (depth == plan.rowFrom)
    writer->row(point, mostSteps(), loop);
  else
    loop();
}

LoopNest::Walks LoopNest::startWalks(unsigned depth, const Point &point, Span range) {
  Walks walks;
  for (Driver driver : plan.loops[depth].drivers) {
    const Subscript &subscript = plan.operands[driver.operand].use.levelSubscripts[driver.level];
    // The loop's own variable is still zero in the point.
    Walk walked{driver, operands.children(point, driver.operand, driver.level),
                point.evaluate(b, subscript.expr)};
    if (!subscript.is(plan.loops[depth].variable) || (depth == 0 && chunk.coordinates)) {
      const LevelReader &reader = operands.reader(driver.operand);
      walked.span.begin = reader.lowerBound(driver.level, walked.span, range.begin + walked.offset);
      walked.span.end = reader.lowerBound(driver.level, walked.span, range.end + walked.offset);
    }
    if (depth == 1 && chunk.entries) {
      walked.span.begin = walked.span.begin.max(chunk.entries->begin);
      walked.span.end = walked.span.end.min(chunk.entries->end).max(walked.span.begin);
    }
    walks.push_back(walked);
  }
  return walks;
}

Val LoopNest::isUndecided(unsigned depth) {
  std::optional<bool> decidedBy = plan.model->decidedBy;
  if (!decidedBy || depth < plan.accumulateFrom)
    return b.boolean(true);
  // A sparse result's pattern records whether there was any term.
  return (*decidedBy ? ~**element : **element) | ~**isReached;
}

void LoopNest::repeat(unsigned depth, Span span, int64_t step, function_ref<void(Val)> body) {
  auto plainly = [&](Span part) { b.forRange(part.begin, part.end, step, body); };
  // What is left over after the lanes is never long.
  if (const LoopPlan &loop = plan.loops[depth]; loop.mostPlainSteps && step == loop.lanes) {
    // A short run keeps the plain loop, and pays for one test.
    int64_t block = plan.plainTerms * step;
    return b.ifThen(
        b.rarely(span.length() > loop.mostPlainSteps * step),
        [&] { element->inBlocks(span, block, plainly); }, [&] { plainly(span); });
  }
  if (!plan.model->decidedBy || depth < plan.accumulateFrom)
    return plainly(span);
  Variable counter(b, span.begin);
  b.whileLoop([&] { return (*counter < span.end) & isUndecided(depth); },
              [&] {
                body(*counter);
                counter.set(*counter + step);
              });
}

/// Runs `steps` with an accumulator in each lane, if the loop at `depth` is a reduction.
void LoopNest::inLanes(unsigned depth, int64_t lanes, Builder::Body steps) {
  if (depth < plan.accumulateFrom)
    return steps();
  Accumulator partial(b, kernel, b.broadcast(neutralOf(b, kernel), lanes));
  Accumulator *total = std::exchange(element, &partial);
  steps();
  element = total;
  total->combine(combineLanes(b, kernel, partial.result(), 1));
}

void LoopNest::count(unsigned depth, const Point &point, Span range) {
  const LoopPlan &loop = plan.loops[depth];
  auto steps = [&](Span part, int64_t lanes, bool isMasked) {
    repeat(depth, part, lanes, [&](Val coordinate) {
      Point inner = point;
      inner.variables[loop.variable] = coordinate;
      if (lanes > 1)
        inner.lanes = {lanes, loop.variable};
      if (isMasked)
        inner.lanes.mask = b.firstLanes(part.end - coordinate, lanes);
      enter(static_cast<int>(depth), inner);
    });
  };
  if (loop.lanes == 1 && loop.foldsApart && point.lanes.count == 1)
    return inLanes(depth, 1, [&] { steps(range, 1, false); });
  if (loop.lanes == 1)
    return steps(range, 1, false);

  Span full{range.begin, range.end - range.length() % loop.lanes}, tail{full.end, range.end};
  std::optional<int64_t> rest = tail.length().constant();
  // A known rest of a register tile is one narrower tile, so the inner loops run once for it.
  int64_t tailLanes = rest && depth + 1 < plan.loops.size()
                          ? static_cast<int64_t>(llvm::alignTo(*rest, loop.tailLanes))
                          : loop.tailLanes;
  if (!full.length().isFalse())
    inLanes(depth, loop.lanes, [&] { steps(full, loop.lanes, false); });
  b.ifThen(tail.length() > 0, [&] {
    inLanes(depth, tailLanes, [&] { steps(tail, tailLanes, !rest || *rest % tailLanes != 0); });
  });
}

} // namespace tenuis
