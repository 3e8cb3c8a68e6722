#include "emit/Operands.h"

#include "dialect/SparseTensor.h"
#include "emit/RuntimeCalls.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

SmallVector<Val> coordinatesOf(Builder &b, const TensorUse &use, const Point &point) {
  return llvm::map_to_vector(use.subscripts, [&](const Subscript &subscript) {
    return point.evaluate(b, subscript.expr);
  });
}

Operands::Operands(Builder &b, const Plan &plan, std::optional<unsigned> absent)
    : b(b), plan(plan), readers(plan.operands.size()), views(plan.model->inputs.size()),
      fillSlots(plan.model->inputs.size()) {
  ir::KernelOp kernel = plan.model->kernels.front().op;
  for (const LoopVariable &variable : plan.model->variables) {
    if (variable.extent != dynamicSize)
      extents.push_back(b.index(variable.extent));
    else
      extents.push_back(b(kernel.getExtents()[variable.index]) / variable.block);
  }
  for (auto [number, input] : llvm::enumerate(plan.model->inputs)) {
    if (number == absent)
      continue;
    if (!plan.operands[input.operand].use.isEncoded) {
      views[number] = DenseView::of(b, input.tensor());
      continue;
    }
    std::optional<LevelReader> &reader = readers[input.operand];
    views[number].buffer = reader ? Value(b.make<sparse::ValuesOp>(input.tensor()))
                                  : reader.emplace(b, input.tensor()).values();
    if (!plan.model->visited.needs(input.operand))
      fillSlots[number] = subBuffer(b, onStack(b, input.fill), b.index(0), b.index(1));
  }
}

Point Operands::origin() const {
  Point point{.operands = this};
  point.variables.assign(extents.size(), b.index(0));
  point.cursors.assign(readers.size(), {Span::at(b.index(0)), b.boolean(true)});
  point.elements.resize(views.size());
  point.results.resize(plan.results.size());
  return point;
}

Operands::Tables Operands::allocateTables() const {
  Tables tables;
  for (auto [index, operand] : llvm::enumerate(plan.operands))
    for (auto [level, step] : llvm::enumerate(operand.levels))
      if (step.reach == Reach::Scatter)
        tables[{index, level}] =
            allocateBuffer(b, b.getIntegerType(operand.use.encoding.positionWidth == 32 ? 32 : 64),
                           reader(index).size(Level(level)), /*zeroed=*/true);
  return tables;
}

Span Operands::children(const Point &point, unsigned operand, Level level) const {
  const Cursor &cursor = point.cursors[operand];
  Variable begin(b, b.index(0)), end(b, b.index(0)), shift(b, b.index(0));
  b.ifThen(cursor.isAlive, [&] {
    Span span = reader(operand).children(level, cursor.span);
    begin.set(span.begin);
    end.set(span.end);
    if (span.shift)
      shift.set(span.shift);
  });
  return {*begin, *end, cursor.span.begin, *shift};
}

void Operands::search(Point &point, unsigned operand, Level level, Val coordinate) const {
  const LevelReader &levels = reader(operand);
  if (Cursor &cursor = point.cursors[operand]; levels.encoding()[level].isFull()) {
    cursor = {Span::at(levels.locate(level, cursor.span, coordinate)),
              cursor.isAlive & (coordinate >= 0) & (coordinate < levels.size(level))};
    return;
  }
  Span span = children(point, operand, level);
  Val first = levels.lowerBound(level, span, coordinate), isInside = first < span.end;
  Val isFound = b.guarded(
      isInside, [&] { return levels.coordinateAt(level, span, first).equals(coordinate); },
      b.boolean(false));
  Val end = levels.encoding()[level].unique
                ? first + 1
                : levels.lowerBound(level, {first, span.end}, coordinate + 1);
  point.cursors[operand] = {{first, end}, isFound};
}

void Operands::lookUp(Point &point, int depth, const Tables &tables) const {
  for (auto [index, operand] : llvm::enumerate(plan.operands)) {
    Cursor &cursor = point.cursors[index];
    for (auto [number, step] : llvm::enumerate(operand.levels)) {
      if (step.depth != depth || step.reach == Reach::Iterate)
        continue;
      Level level(number);
      Val coordinate = point.evaluate(b, operand.use.levelSubscripts[level].expr);
      if (step.reach == Reach::Locate) {
        cursor.span = Span::at(reader(index).locate(level, cursor.span, coordinate));
      } else if (step.reach == Reach::Search) {
        search(point, index, level, coordinate);
      } else {
        // A slot left by another parent holds a position outside this one's children.
        Val end = b.loadIndex(tables.at({index, number}), coordinate);
        Val isFound = (end > cursor.scattered.begin) & (end <= cursor.scattered.end);
        cursor = {{end - 1, end}, isFound};
      }
    }
  }
}

void Operands::seek(Point &point) const {
  for (auto [index, operand] : llvm::enumerate(plan.operands))
    if (readers[index])
      for (Level level : operand.use.encoding.levels())
        search(point, index, level, point.evaluate(b, operand.use.levelSubscripts[level].expr));
  for (auto [input, view] : llvm::enumerate(views))
    if (view.buffer)
      point.elements[input] = load(point, input);
}

Value Operands::loadDense(const Point &point, unsigned input) const {
  const Input &read = plan.model->inputs[input];
  const TensorUse &use = plan.operands[read.operand].use;
  const DenseView &view = views[input];
  SmallVector<Val> coordinates = coordinatesOf(b, use, point);
  Val isInside = b.boolean(true);
  if (use.isGuarded)
    for (auto [coordinate, size] : llvm::zip_equal(coordinates, view.sizes))
      isInside = isInside & (coordinate >= 0) & (coordinate < size);
  return b.guarded(
      isInside, [&] { return b.load(view.buffer, view.position(coordinates)); }, read.fill);
}

Value Operands::load(const Point &point, unsigned input) const {
  unsigned operand = plan.model->inputs[input].operand;
  Value absent = plan.model->inputs[input].fill;
  const OperandPlan &planned = plan.operands[operand];
  Lanes lanes = planned.lanes == LaneAccess::Adjacent ? point.lanes : Lanes();
  const DenseView &view = views[input];
  if (planned.use.isEncoded) {
    const Cursor &cursor = point.cursors[operand];
    if (planned.lanes == LaneAccess::Spread)
      return point.lanes.loadSpread(b, view.buffer, cursor.span.begin, cursor.isAlive, absent);
    Value values = view.buffer;
    if (lanes.count > 1 || cursor.isAlive.constant() || !fillSlots[input])
      return b.guarded(
          cursor.isAlive, [&] { return lanes.load(b, values, cursor.span.begin); },
          b.broadcast(absent, lanes.count));
    // A choice between addresses needs no branch, unlike one between floating-point numbers.
    Value stored = subBuffer(b, values, cursor.span.begin, b.index(1));
    return b.load(b.select(cursor.isAlive, stored, fillSlots[input]), b.index(0));
  }
  if (!point.strips.empty() && point.strips[input])
    return Lanes{lanes.count}.load(b, point.strips[input],
                                   point.variables[plan.loops.back().variable] * lanes.count);
  if (lanes.count > 1)
    return lanes.load(b, view.buffer, view.position(coordinatesOf(b, planned.use, point)));
  if (planned.lanes != LaneAccess::Gathered || point.lanes.count == 1)
    return loadDense(point, input);

  // Scalar loads, which are faster than a gather instruction while the elements are in cache.
  SmallVector<Value> elements;
  Point lane{.variables = point.variables, .operands = this};
  for (Val coordinate : point.lanes.coordinates) {
    lane.variables[point.lanes.variable] = coordinate;
    elements.push_back(loadDense(lane, input));
  }
  auto type = VectorType::get(point.lanes.count, elements.front().getType());
  return b.make<vector::FromElementsOp>(type, elements);
}

void Operands::prefetch(const Point &point, Prefetches::Pick wanted) const {
  const std::vector<Input> &inputs = plan.model->inputs;
  const DenseView &view =
      views[std::ranges::find(inputs, wanted.operand, &Input::operand) - inputs.begin()];
  Val first = view.position(coordinatesOf(b, plan.operands[wanted.operand].use, point));
  int64_t perLine = elementsPerLine(view.buffer);
  for (int64_t element = 0; element < wanted.elements; element += perLine)
    b.prefetch(view.buffer, first + element);
  // A row seldom starts a line.
  if (wanted.elements > 1)
    b.prefetch(view.buffer, first + (wanted.elements - 1));
}

void Operands::arrive(Point &point, int depth, const Tables &tables) const {
  for (auto [number, input] : llvm::enumerate(plan.model->inputs))
    if (plan.operands[input.operand].depth == depth)
      point.elements[number] = load(point, number);
  for (auto [index, operand] : llvm::enumerate(plan.operands)) {
    for (auto [number, step] : llvm::enumerate(operand.levels)) {
      if (step.reach != Reach::Scatter || depth != (number ? operand.levels[number - 1].depth : -1))
        continue;
      Level level(number);
      Span span = point.cursors[index].scattered = children(point, index, level);
      b.forRange(span.begin, span.end, [&](Val position) {
        b.storeIndex(position + 1, tables.at({index, level}),
                     reader(index).coordinateAt(level, span, position));
      });
    }
  }
}

} // namespace tenuis
