// Loops over the stored entries of one level.

#include "emit/LoopNest.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

void LoopNest::prefetch(unsigned depth, const Prefetches &prefetches, Point point,
                        function_ref<Val(int64_t)> ahead) {
  auto pointAhead = [&](int64_t steps) -> const Point & {
    point.variables[plan.loops[depth].variable] = ahead(steps);
    return point;
  };
  for (Prefetches::Pick pick : prefetches.operands) {
    const TensorUse &use = plan.operands[pick.operand].use;
    auto rowAhead = [&](int64_t steps) {
      return pointAhead(steps).evaluate(b, use.levelSubscripts[0].expr);
    };
    if (use.isEncoded)
      operands.reader(pick.operand)
          .prefetchRows(rowAhead(2 * pick.stepsAhead), rowAhead(pick.stepsAhead));
    else
      operands.prefetch(pointAhead(pick.stepsAhead), pick);
  }
  for (unsigned result : prefetches.results)
    outputs[result].writer->prefetch(pointAhead(Prefetches::resultStepsAhead));
}

void LoopNest::visit(unsigned depth, Point point, const Walk &walked, Val position, int64_t lanes,
                     Val end) {
  unsigned variable = plan.loops[depth].variable;
  const LevelReader &reader = operands.reader(walked.driver.operand);
  SmallVector<Val> coordinates;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    Val own = end ? (position + lane).min(end - 1) : position + lane;
    prefetch(depth, *plan.loops[depth].prefetches(), point, [&](int64_t steps) {
      return reader.coordinateAhead(walked.driver.level, own, steps);
    });
    coordinates.push_back(reader.coordinateAt(walked.driver.level, walked.span, own) -
                          walked.offset);
  }
  point.variables[variable] = coordinates.front();
  point.cursors[walked.driver.operand].span = Span::at(position);
  if (lanes > 1)
    point.lanes = {lanes, variable, end ? b.firstLanes(end - position, lanes) : Val(), coordinates};
  if (plan.appendsInLanes(depth)) {
    Lanes unlisted{lanes, variable, point.lanes.mask};
    point.lanes.vectorOfCoordinates =
        b(unlisted.load(b, reader.coordinates(walked.driver.level), position)).toIndex() -
        walked.offset;
    point.lanes.used = (end - position).min(lanes);
  }
  enter(static_cast<int>(depth), point);
}

void LoopNest::walk(unsigned depth, const loops::Walking &walking, const Point &point,
                    const Walk &walked) {
  auto prefetchStream = [&](Val position, int64_t count) {
    if (walking.prefetches.stream)
      operands.reader(walked.driver.operand).prefetchStream(position, count);
  };
  Span span = walked.span;
  int64_t step = walking.lanes * walking.copies;
  // Unless the body is costly, the rest goes one entry at a time: masked loads of a stream defeat
  // the prefetcher.
  Span full{span.begin, walking.masksTail ? span.end : span.end - span.length() % step};
  auto steps = [&] {
    repeat(depth, full, step, [&](Val position) {
      prefetchStream(position, step);
      for (int64_t copy = 0; copy < walking.copies; ++copy)
        visit(depth, point, walked, position + copy, walking.lanes,
              walking.masksTail ? span.end : Val());
    });
  };
  if (walking.lanes > 1)
    inLanes(depth, walking.lanes, steps);
  else
    steps();
  if (step == 1 || walking.masksTail)
    return;
  prefetchStream(full.end, 1);
  repeat(depth, {full.end, span.end}, 1,
         [&](Val position) { visit(depth, point, walked, position, 1); });
}

/// Whether a lookup succeeds is hard to predict, so a word of them is made without a branch.
void LoopNest::sift(unsigned depth, const loops::Sifting &sifting, const Point &point,
                    const Walk &walked) {
  constexpr int64_t wordBits = 64;
  int64_t lanes = sifting.lanes;
  const LevelReader &reader = operands.reader(walked.driver.operand);
  Type word = b.getI64Type();
  b.forRange(walked.span.begin, walked.span.end, wordBits, [&](Val first) {
    Variable found(b, b.zero(word));
    Val end = (first + wordBits).min(walked.span.end);
    b.forRange(first, end, lanes, [&](Val position) {
      if (sifting.prefetches.stream)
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
