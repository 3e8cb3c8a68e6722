// The results' elements while the loops keep them in registers.

#include "emit/LoopNest.h"
#include "emit/ScalarBody.h"

namespace tenuis {

using namespace mlir;
using TermCounting = RegisterSum::Counting;

void LoopNest::startElement(Output &output, const Point &point) {
  const RegisterSum &sum = output.plan.sum;
  Value initial = sum.addsApart ? b.broadcast(neutralOf(b, output.kernel), point.lanes.count)
                                : output.writer->initial(point);
  output.element = std::make_unique<Accumulator>(
      b, output.kernel, initial, sum.counting == TermCounting::None ? 0 : sum.plainTerms);
  output.isReached = std::make_unique<Variable>(b, b.boolean(false));
}

void LoopNest::addTerm(Output &output, const Point &point) {
  const KernelModel &kernel = *output.plan.kernel;
  Accumulator &element = *output.element;
  Variable &isReached = *output.isReached;
  auto passed = [&](Value test) { return plan.hasPassed(test, output.plan.depth); };
  Term term = BodyCopy(b, kernel, point, passed).term(*element, output.plan.filters);
  if (!output.kernel.combines() && !term.counts.constant()) {
    element.replace(b.select(term.counts, term.value, *element));
    isReached.set(*isReached | term.counts);
    return;
  }
  b.ifThen(term.counts, [&] {
    // Lanes past the end are never stored, but those of a reduction are combined.
    bool combinesLanes = point.lanes.mask && kernel.reduces(point.lanes.variable);
    element.combine(term.value, combinesLanes ? point.lanes.mask : nullptr);
    if (output.plan.sum.counting == TermCounting::EachTerm)
      element.count(b.index(1));
    isReached.set(b.boolean(true));
  });
}

Value LoopNest::finishElement(Output &output, const Point &point) {
  Value element = output.element->result();
  if (output.plan.sum.addsApart)
    element = emitCombine(b, output.kernel, output.writer->initial(point), element);
  // Past the end of a tile, the rows in registers repeat its last.
  Val isOwn = output.row ? tiled.first + output.row < tiled.rows->end : b.boolean(true);
  b.ifThen(isOwn, [&] { output.writer->store(point, element, **output.isReached); });
  output.isReached.reset();
  output.element.reset();
  return element;
}

SmallVector<LoopNest::Output *> LoopNest::accumulatingIn(unsigned depth) {
  SmallVector<Output *> found;
  for (Output &output : outputs)
    if (output.plan.accumulatesIn(depth) && !sampler.isShowing)
      found.push_back(&output);
  return found;
}

void LoopNest::inLanes(unsigned depth, int64_t lanes, Builder::Body steps) {
  SmallVector<Output *> reduced = accumulatingIn(depth);
  SmallVector<std::unique_ptr<Accumulator>> totals;
  for (Output *output : reduced) {
    const RegisterSum &sum = output->plan.sum;
    auto partial = std::make_unique<Accumulator>(
        b, output->kernel, b.broadcast(neutralOf(b, output->kernel), lanes),
        sum.counting == TermCounting::EachTerm ? sum.plainTerms : 0);
    totals.push_back(std::exchange(output->element, std::move(partial)));
  }
  steps();
  for (auto [output, total] : llvm::zip_equal(reduced, totals)) {
    total->combine(combineLanes(b, output->kernel, output->element->result(), 1));
    if (output->plan.sum.counting == TermCounting::EachTerm)
      total->count(b.index(1));
    output->element = std::move(total);
  }
}

Val LoopNest::isUndecided(unsigned depth) {
  std::optional<bool> decidedBy = plan.model->decidedBy;
  const Output &output = outputs.front();
  if (!decidedBy || !output.plan.accumulatesIn(depth))
    return b.boolean(true);
  // A sparse result's pattern records whether there was any term.
  return (*decidedBy ? ~**output.element : **output.element) | ~**output.isReached;
}

void LoopNest::repeat(unsigned depth, Span span, int64_t step, function_ref<void(Val)> body) {
  auto plainly = [&](Span part) { b.forRange(part.begin, part.end, step, body); };
  // What is left over after the lanes is never long.
  if (const LoopPlan &loop = plan.loops[depth];
      loop.sumBlocks && step == loop.lanes() && !sampler.isShowing) {
    SmallVector<Accumulator *> sums;
    for (Output *output : accumulatingIn(depth))
      if (output->plan.kernel->roundedSumBits)
        sums.push_back(output->element.get());
    // A short run keeps the plain loop, and pays for one test.
    return b.ifThen(
        b.rarely(span.length() > loop.sumBlocks->mostPlainSteps * step),
        [&] { Accumulator::inBlocks(b, sums, span, loop.sumBlocks->blockSteps * step, plainly); },
        [&] { plainly(span); });
  }
  if (!plan.model->decidedBy || !outputs.front().plan.accumulatesIn(depth))
    return plainly(span);
  Variable counter(b, span.begin);
  b.whileLoop([&] { return (*counter < span.end) & isUndecided(depth); },
              [&] {
                body(*counter);
                counter.set(*counter + step);
              });
}

} // namespace tenuis
