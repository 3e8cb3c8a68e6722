// Dense products in tiles: see `loops::Tiling`.

#include "emit/LoopNest.h"
#include "emit/RuntimeCalls.h"

namespace tenuis {

using namespace mlir;

void LoopNest::allocateStrips() {
  for (const Input &input : plan.model->inputs) {
    Value &strip = strips.emplace_back();
    if (!plan.isPacked(input.operand))
      continue;
    const LoopPlan &across = plan.loops.end()[-2];
    strip = allocateBuffer(b, input.fill.getType(),
                           operands.extent(plan.loops.back().variable) * across.lanes());
  }
}

/// The tiles are about equal, since a short last one would not repay its packing.
void LoopNest::tile(unsigned depth, const loops::Tiling &tiling, const Point &point, Span range) {
  Val tiles = (range.length() / tiling.rowsInTile).max(1);
  Val groups = (range.length() + (tiling.rowsInRegisters - 1)) / tiling.rowsInRegisters;
  auto boundary = [&](Val tile) {
    Val before = groups / tiles * tile + tile.min(groups % tiles);
    return (range.begin + before * tiling.rowsInRegisters).min(range.end);
  };
  b.forRange(b.index(0), tiles.min(groups), [&](Val tile) {
    Point inner = point;
    tiled.rows = {boundary(tile), boundary(tile + 1)};
    inner.variables[plan.loops[depth].variable] = tiled.rows->begin;
    enter(static_cast<int>(depth), inner);
    tiled.rows.reset();
  });
}

void LoopNest::reduceTile(unsigned depth, Point point) {
  unsigned reduced = plan.loops[depth].variable;
  b.forRange(b.index(0), operands.extent(reduced), [&](Val step) {
    Point inner = point;
    inner.variables[reduced] = step;
    for (auto [input, strip] : llvm::enumerate(strips))
      if (strip)
        Lanes{point.lanes.count}.store(b, operands.load(inner, input), strip,
                                       step * point.lanes.count);
  });
  point.strips = strips;

  int64_t count = plan.loops[depth - 2].as<loops::Tiling>()->rowsInRegisters;
  std::vector<Output> ofRows;
  for (unsigned row = 0; row < count; ++row)
    for (const Output &output : outputs)
      ofRows.push_back(
          {.plan = output.plan, .kernel = output.kernel, .writer = output.writer, .row = row});
  outputs.swap(ofRows);
  b.forRange(tiled.rows->begin, tiled.rows->end, count, [&](Val first) {
    tiled.first = first;
    descend(depth, point);
    tiled.first = {};
  });
  outputs.swap(ofRows);
}

SmallVector<Point, 1> LoopNest::rowsAt(unsigned depth, const Point &point) {
  if (!tiled.first)
    return {point};
  const LoopPlan &loop = plan.loops.end()[-3];
  SmallVector<Point, 1> rows(loop.as<loops::Tiling>()->rowsInRegisters, point);
  for (auto [number, row] : llvm::enumerate(rows)) {
    row.variables[loop.variable] =
        (tiled.first + static_cast<int64_t>(number)).min(tiled.rows->end - 1);
    for (auto [input, read] : llvm::enumerate(plan.model->inputs))
      if (const OperandPlan &operand = plan.operands[read.operand];
          operand.use.uses(loop.variable) && std::cmp_less(operand.depth, depth))
        row.elements[input] = operands.load(row, input);
  }
  return rows;
}

} // namespace tenuis
