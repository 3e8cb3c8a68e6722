// Loops that several levels drive.

#include "emit/LoopNest.h"
#include "emit/RuntimeCalls.h"
#include "runtime/Networks.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <deque>

namespace tenuis {

using namespace mlir;

/// One loop and one body for any number of drivers: a flag says which of them are at the least
/// coordinate. Where the formula holds without any of them, every coordinate is visited.
void LoopNest::merge(unsigned depth, const Point &point, Span range, const Walks &walks) {
  std::deque<Variable> at;
  for (const Walk &walked : walks)
    at.emplace_back(b, walked.span.begin);
  Variable next(b, range.begin);
  auto isInside = [&](size_t number) { return *at[number] < walks[number].span.end; };
  Val visitsAll = isPresent(point, walks, [&](size_t) { return b.boolean(false); });

  auto step = [&] {
    Point inner = point;
    SmallVector<Val> heads;
    for (auto [number, walked] : llvm::enumerate(walks)) {
      const LevelReader &reader = operands.reader(walked.driver.operand);
      Val isReadable =
          plan.model->visited.needs(walked.driver.operand) ? b.boolean(true) : isInside(number);
      heads.push_back(b.guarded(
          isReadable,
          [&] {
            return reader.coordinateAt(walked.driver.level, walked.span, *at[number]) -
                   walked.offset;
          },
          range.end));
    }
    Val least = heads.front();
    for (Val head : llvm::drop_begin(heads))
      least = least.min(head);
    Val coordinate = b.select(visitsAll, *next, least);
    inner.variables[plan.loops[depth].variable] = coordinate;

    for (auto [number, walked] : llvm::enumerate(walks)) {
      const LevelReader &reader = operands.reader(walked.driver.operand);
      Cursor &cursor = inner.cursors[walked.driver.operand];
      Val here = *at[number];
      cursor.isAlive = heads[number].equals(coordinate);
      if (reader.encoding()[walked.driver.level].unique) {
        cursor.span = Span::at(here);
        at[number].set(here + cursor.isAlive.toIndex());
        continue;
      }
      auto runEnd = [&] {
        return reader.runEnd(walked.driver.level, {here, walked.span.end},
                             coordinate + walked.offset);
      };
      cursor.span = {here, b.guarded(cursor.isAlive, runEnd, here)};
      at[number].set(cursor.span.end);
    }
    if (!visitsAll.isFalse())
      next.set(coordinate + 1);
    enter(static_cast<int>(depth), inner);
  };
  b.whileLoop(
      [&] {
        return b.select(visitsAll, *next < range.end, isPresent(point, walks, isInside)) &
               isUndecided(depth);
      },
      step);
}

void LoopNest::overwrite(unsigned depth, const Point &point, Span range, const Walk &walked) {
  auto visitAt = [&](Val coordinate, Val position, bool isStored) {
    Point inner = point;
    inner.variables[plan.loops[depth].variable] = coordinate;
    inner.cursors[walked.driver.operand].isAlive = b.boolean(isStored);
    inner.cursors[walked.driver.operand].span = Span::at(position);
    enter(static_cast<int>(depth), inner);
  };
  const LevelReader &reader = operands.reader(walked.driver.operand);
  b.forRange(range.begin, range.end,
             [&](Val coordinate) { visitAt(coordinate, walked.span.begin, false); });
  b.forRange(walked.span.begin, walked.span.end, [&](Val position) {
    visitAt(reader.coordinateAt(walked.driver.level, walked.span, position) - walked.offset,
            position, true);
  });
}

void LoopNest::allocateKeys(unsigned depth) {
  const LoopPlan &loop = plan.loops[depth];
  Val entries = b.index(0);
  for (Driver driver : loop.drivers())
    entries = entries + b.sizeOf(operands.reader(driver.operand).coordinates(driver.level));
  Val room = entries.min(operands.extent(loop.variable)) + spareKeys;
  keys[depth] = {allocateBuffer(b, b.getI32Type(), room),
                 allocateBuffer(b, b.getI32Type(), loop.drivers().size() > 2 ? room : b.index(0))};
}

/// The runtime lists the union with a tag for each driver, so no step waits for the last one's
/// comparison.
void LoopNest::unite(unsigned depth, const loops::Uniting &uniting, const Point &point,
                     const Walks &walks) {
  unsigned variable = plan.loops[depth].variable;
  struct Run {
    Value keys;
    Val count, kind;
  };
  auto runOf = [&](size_t number) -> Run {
    const auto &[driver, span, offset] = walks[number];
    Value coordinates = operands.reader(driver.operand).coordinates(driver.level);
    return {subBuffer(b, coordinates, span.begin, span.length()), span.length(),
            b.index((2 << number) + (getElementTypeOrSelf(coordinates).isInteger(32) ? 0 : 1))};
  };
  Run united = runOf(0);
  for (size_t number = 1; number < walks.size(); ++number) {
    Value buffer = keys.at(depth)[(number - 1) % 2];
    Run run = runOf(number);
    united = {buffer,
              callRuntime(b, RUNTIME(tenuis_rt_unite), united.keys, united.count, united.kind,
                          run.keys, run.count, run.kind, buffer, b.index(uniting.vectorBits)),
              b.index(0)};
  }

  std::deque<Variable> at;
  for (const Walk &walked : walks)
    at.emplace_back(b, walked.span.begin);
  Val count = united.count;
  b.forRange(b.index(0), count, uniting.lanes, [&](Val place) {
    Point inner = point;
    Val key = b(Lanes{uniting.lanes}.load(b, united.keys, place));
    if (uniting.lanes > 1) {
      inner.lanes = {.count = uniting.lanes,
                     .variable = variable,
                     .mask = b.firstLanes(count - place, uniting.lanes),
                     .vectorOfCoordinates = key >> keyTagBits,
                     .used = (count - place).min(uniting.lanes)};
      key = b.select(inner.lanes.mask, key, b.zero(key.getType()));
    } else {
      inner.variables[variable] = (key >> keyTagBits).toIndex();
    }
    for (auto [number, walked] : llvm::enumerate(walks)) {
      const LevelReader &reader = operands.reader(walked.driver.operand);
      Val here = *at[number], isStored = (key & 1 << number) > 0;
      inner.cursors[walked.driver.operand] = {Span::at(here), isStored};
      if (uniting.prefetchesStreams)
        reader.prefetchStream(here, uniting.lanes);
      Val taken = uniting.lanes > 1 ? b.fold<math::CtPopOp>(b.bitsOf(isStored).to(b.getI64Type()))
                                    : isStored;
      at[number].set(here + taken.toIndex());
    }
    enter(static_cast<int>(depth), inner);
  });
}

} // namespace tenuis
