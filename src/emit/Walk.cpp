// Loops over the stored entries of one level.

#include "emit/LoopNest.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

void LoopNest::prefetch(unsigned depth, Point point, Driver driver, Val position) {
  constexpr int64_t rowsAhead = 6, mostStepsAhead = 24, elementsAhead = 1024;
  const LoopPlan &loop = plan.loops[depth];
  auto ahead = [&](int64_t steps) {
    return operands.reader(driver.operand).coordinateAhead(driver.level, position, steps);
  };
  auto pointAhead = [&](int64_t elements) -> const Point & {
    point.variables[loop.variable] =
        ahead(std::clamp<int64_t>(elementsAhead / elements, 2, mostStepsAhead));
    return point;
  };
  for (Prefetch wanted : loop.prefetched) {
    if (plan.operands[wanted.operand].use.isEncoded)
      operands.reader(wanted.operand).prefetchRows(ahead(2 * rowsAhead), ahead(rowsAhead));
    else
      operands.prefetch(pointAhead(wanted.elements), wanted);
  }
  if (loop.prefetchesResult)
    writer->prefetch(pointAhead(1));
}

void LoopNest::visit(unsigned depth, Point point, const Walk &walked, Val position, int64_t lanes,
                     Val end) {
  unsigned variable = plan.loops[depth].variable;
  const LevelReader &reader = operands.reader(walked.driver.operand);
  SmallVector<Val> coordinates;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    Val own = end ? (position + lane).min(end - 1) : position + lane;
    prefetch(depth, point, walked.driver, own);
    coordinates.push_back(reader.coordinateAt(walked.driver.level, own) - walked.offset);
  }
  point.variables[variable] = coordinates.front();
  point.cursors[walked.driver.operand].span = Span::at(position);
  if (lanes > 1)
    point.lanes = {lanes, variable, end ? b.firstLanes(end - position, lanes) : Val(), coordinates};
  enter(static_cast<int>(depth), point);
}

void LoopNest::walk(unsigned depth, const Point &point, const Walk &walked) {
  const LoopPlan &loop = plan.loops[depth];
  if (loop.siftingLanes)
    return sift(depth, point, walked);
  auto prefetchStream = [&](Val position, int64_t count) {
    if (loop.prefetchesStreams)
      operands.reader(walked.driver.operand).prefetchStream(position, count);
  };
  Span span = walked.span;
  int64_t step = loop.lanes * loop.copies;
  // Unless the body is costly, the rest goes one entry at a time: masked loads of a stream defeat
  // the prefetcher.
  Span full{span.begin, loop.masksTail ? span.end : span.end - span.length() % step};
  auto steps = [&] {
    repeat(depth, full, step, [&](Val position) {
      prefetchStream(position, step);
      for (int64_t copy = 0; copy < loop.copies; ++copy)
        visit(depth, point, walked, position + copy, loop.lanes, loop.masksTail ? span.end : Val());
    });
  };
  if (loop.lanes > 1)
    inLanes(depth, loop.lanes, steps);
  else
    steps();
  if (step == 1 || loop.masksTail)
    return;
  prefetchStream(full.end, 1);
  repeat(depth, {full.end, span.end}, 1,
         [&](Val position) { visit(depth, point, walked, position, 1); });
}

/// Whether a lookup succeeds is hard to predict, so a word of them is made without a branch.
void LoopNest::sift(unsigned depth, const Point &point, const Walk &walked) {
  constexpr int64_t wordBits = 64;
  int64_t lanes = plan.loops[depth].siftingLanes;
  const LevelReader &reader = operands.reader(walked.driver.operand);
  Type word = b.getI64Type();
  b.forRange(walked.span.begin, walked.span.end, wordBits, [&](Val first) {
    Variable found(b, b.zero(word));
    Val end = (first + wordBits).min(walked.span.end);
    b.forRange(first, end, lanes, [&](Val position) {
      if (plan.loops[depth].prefetchesStreams)
        reader.prefetchStream(position, lanes);
      Val passes = b.firstLanes(end - position, lanes);
      Val coordinates =
          b(Lanes{lanes, 0, passes}.load(b, reader.coordinates(walked.driver.level), position));
      for (auto [key, table] : tables) {
        auto [operand, level] = key;
        if (!plan.isSieve(depth, operand, Level(level)))
          continue;
        Type slot = getElementTypeOrSelf(table);
        auto type = VectorType::get(lanes, slot);
        Val ends = b(b.make<vector::GatherOp>(type, table, ValueRange(b.index(0)),
                                              coordinates.to(b.getI32Type()),
                                              b.broadcast(b.boolean(true), lanes), b.zero(type)));
        // Unsigned, this is false both for an empty slot and for one that another parent left.
        Span own = point.cursors[operand].scattered;
        passes = passes & b.fold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                                ends - (own.begin + 1).to(slot),
                                                b.broadcast(own.length().to(slot), lanes));
      }
      found.set(*found | b.bitsOf(passes).to(word) << (position - first).to(word));
    });
    b.whileLoop([&] { return b.isNonzero(*found); },
                [&] {
                  Val position = first + b.fold<math::CountTrailingZerosOp>(*found).toIndex();
                  found.set(*found & (*found - 1));
                  visit(depth, point, walked, position, 1);
                });
  });
}

} // namespace tenuis
