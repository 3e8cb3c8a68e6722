#include "emit/LoopNest.h"

#include "emit/RuntimeCalls.h"

namespace tenuis {

using namespace mlir;

void runLoops(Builder &b, const Plan &plan, const Operands &operands, const Partition &partition,
              function_ref<std::unique_ptr<ResultWriter>(const Chunk &, unsigned)> makeWriter) {
  partition.run([&](Partition::EachChunk eachChunk) {
    LoopNest nest(b, plan, operands);
    eachChunk([&](const Chunk &chunk) {
      SmallVector<std::unique_ptr<ResultWriter>> writers;
      for (unsigned result = 0; result < plan.results.size(); ++result)
        writers.push_back(makeWriter(chunk, result));
      nest.emit(llvm::map_to_vector(writers, [](auto &writer) { return writer.get(); }), chunk);
    });
    nest.release();
  });
}

LoopNest::LoopNest(Builder &b, const Plan &plan, const Operands &operands)
    : b(b), plan(plan), operands(operands), tables(operands.allocateTables()) {
  for (auto [depth, loop] : llvm::enumerate(plan.loops))
    if (loop.as<loops::Uniting>())
      allocateKeys(depth);
  allocateStrips();
  for (const ResultPlan &result : plan.results)
    outputs.push_back({result, result.kernel->op});
  if (plan.sampling)
    for (unsigned result : plan.sampling->results)
      outputs[result].scatteredSums = onStack(b, b.index(0));
}

void LoopNest::release() {
  for (auto [level, table] : tables)
    freeBuffer(b, table);
  for (auto [depth, buffers] : keys)
    for (Value buffer : buffers)
      freeBuffer(b, buffer);
  for (Value strip : strips)
    if (strip)
      freeBuffer(b, strip);
  for (const Output &output : outputs)
    if (output.scatteredSums)
      callRuntime(b, RUNTIME(tenuis_rt_release_sums), output.scatteredSums);
}

void LoopNest::emit(ArrayRef<ResultWriter *> writers, const Chunk &part) {
  chunk = part;
  SmallVector<Value> written;
  for (auto [output, writer] : llvm::zip_equal(outputs, writers)) {
    output.writer = writer;
    Value result = writer->buffer();
    if (!result)
      continue;
    for (auto [number, input] : llvm::enumerate(plan.model->inputs))
      if (input.tensor() != output.kernel.getDestination())
        assumeApart(b, result, operands.values(number));
    for (Value other : written)
      assumeApart(b, result, other);
    written.push_back(result);
  }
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
  Val isVisited =
      mayHaveDied && !point.lanes.vectorOfCoordinates ? isPresent(point) : b.boolean(true);
  if (outputs.front().kernel.getMustFind())
    b.ifThen(b.rarely(~isVisited), [&] { callRuntime(b, RUNTIME(tenuis_try_outside_output)); });
  b.ifThen(isVisited, [&] {
    for (auto [operand, cursor] : llvm::enumerate(point.cursors))
      if (plan.model->visited.needs(operand))
        cursor.isAlive = b.boolean(true);
    operands.arrive(point, depth, tables);
    auto inner = static_cast<unsigned>(depth + 1);
    auto innerLoops = [&] {
      b.ifThen(passesGates(depth, point),
               [&] { return sampler.isShowing ? show(inner, point) : descend(inner, point); });
    };
    innerLoops();
    if (sampler.wait && inner == plan.sampling->innermost + 1)
      sampleNowAndThen(innerLoops);
  });
}

void LoopNest::descend(unsigned depth, const Point &point) {
  if (tiled.rows && !tiled.first && depth + 1 == plan.loops.size())
    return reduceTile(depth, point);
  SmallVector<Point, 1> rows = rowsAt(depth, point);
  for (Output &output : outputs)
    if (output.plan.accumulateFrom == depth && output.plan.depth > depth)
      startElement(output, rows[output.row]);
  if (depth < plan.loops.size())
    loop(depth, point);
  for (Output &output : outputs) {
    Point &own = rows[output.row];
    if (output.plan.accumulateFrom == depth && output.plan.depth == depth)
      startElement(output, own);
    if (output.plan.depth == depth)
      addTerm(output, own);
    if (output.plan.accumulateFrom == depth)
      own.results[&output.plan - plan.results.data()] = finishElement(output, own);
  }
}

void LoopNest::loop(unsigned depth, const Point &point) {
  Span range = depth == 0 && chunk.coordinates
                   ? *chunk.coordinates
                   : Span{b.index(0), operands.extent(plan.loops[depth].variable)};
  range = limited(depth, point, range);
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
  auto ofKind = llvm::makeVisitor(
      [&](const loops::Counting &counting) { count(depth, counting, point, range); },
      [&](const loops::Tiling &tiling) { tile(depth, tiling, point, range); },
      [&](const loops::Walking &walking) { walk(depth, walking, point, walks.front()); },
      [&](const loops::Sifting &sifting) { sift(depth, sifting, point, walks.front()); },
      [&](const loops::Merging &merging) {
        if (merging.overwrites)
          return overwrite(depth, point, range, walks.front());
        merge(depth, point, range, walks);
      },
      [&](const loops::Uniting &uniting) { unite(depth, uniting, point, walks); });
  auto plainLoop = [&] { std::visit(ofKind, plan.loops[depth].kind); };
  auto wholeLoop = [&] {
    if (plan.sampling && depth == plan.sampling->outermost)
      return whileSampling(mostSteps(), plainLoop);
    plainLoop();
    // Lanes reach the element as one term, beside the few that are left over after them.
    int64_t lanes = plan.loops[depth].lanes();
    for (Output *output : accumulatingIn(depth))
      if (output->plan.sum.counting == RegisterSum::Counting::EachRun &&
          depth + 1 == output->plan.depth)
        output->element->count(lanes > 1 ? mostSteps().min(lanes) : mostSteps());
  };
  if (depth == plan.results.front().rowLoop())
    outputs.front().writer->row(point, mostSteps(), wholeLoop);
  else
    wholeLoop();
}

LoopNest::Walks LoopNest::startWalks(unsigned depth, const Point &point, Span range) {
  Walks walks;
  for (Driver driver : plan.loops[depth].drivers()) {
    const Subscript &subscript = plan.operands[driver.operand].use.levelSubscripts[driver.level];
    // The loop's own variable is still zero in the point.
    Walk walked{driver, operands.children(point, driver.operand, driver.level),
                point.evaluate(b, subscript.expr)};
    const LevelReader &reader = operands.reader(driver.operand);
    unsigned variable = plan.loops[depth].variable;
    if (!subscript.is(variable) || !range.begin.isFalse())
      walked.span.begin = reader.lowerBound(driver.level, walked.span, range.begin + walked.offset);
    if (!subscript.is(variable) || range.end != operands.extent(variable))
      walked.span.end = reader.lowerBound(driver.level, walked.span, range.end + walked.offset);
    if (depth == 1 && chunk.entries) {
      walked.span.begin = walked.span.begin.max(chunk.entries->begin);
      walked.span.end = walked.span.end.min(chunk.entries->end).max(walked.span.begin);
    }
    walks.push_back(walked);
  }
  return walks;
}

void LoopNest::count(unsigned depth, const loops::Counting &counting, const Point &point,
                     Span range) {
  unsigned variable = plan.loops[depth].variable;
  auto steps = [&](Span part, int64_t lanes, bool isMasked) {
    repeat(depth, part, lanes, [&](Val coordinate) {
      Point inner = point;
      prefetch(depth, counting.prefetches, point,
               [&](int64_t ahead) { return (coordinate + ahead).min(range.end - 1); });
      inner.variables[variable] = coordinate;
      if (lanes > 1)
        inner.lanes = {lanes, variable};
      if (isMasked)
        inner.lanes.mask = b.firstLanes(part.end - coordinate, lanes);
      enter(static_cast<int>(depth), inner);
    });
  };
  if (counting.lanes == 1 && counting.foldsApart && point.lanes.count == 1)
    return inLanes(depth, 1, [&] { steps(range, 1, false); });
  if (counting.lanes == 1)
    return steps(range, 1, false);

  Span full{range.begin, range.end - range.length() % counting.lanes}, tail{full.end, range.end};
  std::optional<int64_t> rest = tail.length().constant();
  int64_t tailLanes = counting.tailLanes;
  if (!full.length().isFalse())
    inLanes(depth, counting.lanes, [&] { steps(full, counting.lanes, false); });
  b.ifThen(tail.length() > 0, [&] {
    inLanes(depth, tailLanes, [&] { steps(tail, tailLanes, !rest || *rest % tailLanes != 0); });
  });
}

} // namespace tenuis
