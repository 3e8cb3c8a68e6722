#include "emit/Selector.h"

#include "emit/RuntimeCalls.h"
#include "emit/ScalarBody.h"
#include "runtime/Best.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;
using RowKind = assembly::Selected::Row;

namespace {

constexpr int64_t wordsPerContender = sizeof(Contender) / sizeof(int64_t);

Type integerLike(Type number) {
  return IntegerType::get(number.getContext(), number.getIntOrFloatBitWidth());
}

/// An index that is greater for a better value.
Val keyOf(Builder &b, ir::TopOp top, Value value) {
  Type word = b.getI64Type();
  Val key, isNan = b.boolean(false);
  if (isa<FloatType>(value.getType())) {
    Val bits = b.fold<arith::BitcastOp>(integerLike(value.getType()), value);
    // Both zeros get the key 0.
    Val magnitude = (bits << 1 >> 1).to(word);
    key = b.select(bits < 0, magnitude * -1, magnitude);
    isNan = b.fold<arith::CmpFOp>(arith::CmpFPredicate::UNO, value, value);
  } else if (value.getType() == word) {
    key = top.getIsUnsigned() ? b(value) + INT64_MIN : b(value);
  } else {
    key = top.getIsUnsigned() ? b(value).to(word) : b.fold<arith::ExtSIOp>(word, value);
  }
  return b.select(isNan, b.index(INT64_MAX), (top.getLeast() ? key * -1 - 1 : key).toIndex());
}

} // namespace

/// The contest among one row's elements.
class Selector::Row {
public:
  Row(Selector &selector, const Point &point)
      : b(selector.b), selector(selector), top(selector.selection.op), size(b, b.index(0)),
        worst(b, b.index(INT64_MIN)), gap(b, b.index(0)) {
    for (const Subscript &subscript :
         ArrayRef(selector.plan.results.front().use().subscripts).drop_back())
      coordinates.push_back(point.evaluate(b, subscript.expr));
  }

  /// If elements come in order, one that only equals the worst cannot win.
  void offer(Val coordinate, Value element, Val isReached, bool comesInOrder) {
    Term term = finished(coordinate, element, isReached);
    if (top.getCountsAbsent())
      term = {b.select(term.counts, term.value, fill()), b.boolean(true)};
    Val key = keyOf(b, top, term.value);
    Val mayWin = (comesInOrder ? key > *worst : key >= *worst) | (*size < selector.capacity);
    b.ifThen(term.counts & mayWin, [&] { enter(key, coordinate, term.value); });
    gap.set(*gap + coordinate.equals(*gap).toIndex());
  }

  /// Of the elements that were not offered, only the first can win.
  void offerFill(Val firstAbsent) {
    b.ifThen((*size > 0) & (firstAbsent < selector.rowSize),
             [&] { enter(keyOf(b, top, fill()), firstAbsent, fill()); });
  }
  /// If elements came in order, the first that did not.
  Val firstGap() { return *gap; }

  void insertInto(Chain chain) {
    Type element = top.getType().getElementType();
    b.ifThen(*size > 1,
             [&] { callRuntime(b, RUNTIME(tenuis_rt_sort_best), selector.heap, *size); });
    b.forRange(b.index(0), *size, [&](Val place) {
      auto word = [&](size_t offset) {
        return b.load(selector.heap,
                      place * wordsPerContender + static_cast<int64_t>(offset / sizeof(int64_t)));
      };
      SmallVector<Value> point(coordinates.begin(), coordinates.end());
      point.push_back(word(offsetof(Contender, coordinate)));
      point[0] = b(point[0]) - chain.firstCoordinate;
      Val bits = word(offsetof(Contender, valueBits)).to(integerLike(element));
      chain.tensor.set(
          b.make<tensor::InsertOp>(b.fold<arith::BitcastOp>(element, bits), *chain.tensor, point));
    });
  }

private:
  Value fill() { return top.getRows().getDefiningOp<ir::KernelOp>().getStart(); }

  Term finished(Val coordinate, Value element, Val isReached) {
    if (!selector.epilogueOperands)
      return {element, isReached};
    const NestModel &model = *selector.epiloguePlan.model;
    Point point = selector.epilogueOperands->origin();
    point.variables = coordinates;
    point.variables.push_back(coordinate);
    selector.epilogueOperands->seek(point);
    point.elements[selector.produced] = element;
    point.cursors[model.inputs[selector.produced].operand].isAlive = isReached;
    return BodyCopy(b, model.kernels.front(), point).term(nullptr, /*filters=*/true);
  }

  void enter(Val key, Val coordinate, Value value) {
    Val bits = b.fold<arith::BitcastOp>(integerLike(value.getType()), value).toIndex();
    worst.set(callRuntime(b, RUNTIME(tenuis_rt_offer), selector.heap, selector.capacity, *size, key,
                          coordinate, bits));
    size.set((*size + 1).min(selector.capacity));
  }

  Builder &b;
  Selector &selector;
  ir::TopOp top;
  SmallVector<Val> coordinates;
  Variable size, worst, gap;
};

/// Offers each element as soon as the loops have finished it.
class Selector::DirectWriter : public ResultWriter {
public:
  DirectWriter(Selector &selector, Chain chain) : b(selector.b), selector(selector), chain(chain) {}

  Value initial(const Point &) override { return selector.start; }

  void row(const Point &point, Val, Builder::Body loop) override {
    contest.emplace(selector, point);
    loop();
    if (selector.selection.op.getCountsAbsent())
      contest->offerFill(contest->firstGap());
    contest->insertInto(chain);
    contest.reset();
  }

  void store(const Point &point, Value element, Val isReached) override {
    Val coordinate = point.evaluate(b, selector.plan.results.front().use().subscripts.back().expr);
    b.ifThen(isReached, [&] { contest->offer(coordinate, element, b.boolean(true), true); });
  }

private:
  Builder &b;
  Selector &selector;
  Chain chain;
  std::optional<Row> contest;
};

class Selector::DenseRowWriter : public ResultWriter {
public:
  DenseRowWriter(Selector &selector, Chain chain)
      : b(selector.b), selector(selector), result(selector.plan.results.front()), chain(chain) {}

  Value buffer() override { return selector.workspace.values; }
  void withSum(const Point &point, function_ref<void(Val)> use) override { use(slot(point)); }

  Value initial(const Point &point) override {
    return result.storesOnce ? b.broadcast(selector.start, point.lanes.count)
                             : point.lanes.load(b, buffer(), slot(point));
  }

  void store(const Point &point, Value element, Val) override {
    point.lanes.store(b, element, buffer(), slot(point));
  }

  void row(const Point &point, Val, Builder::Body loop) override {
    if (selector.planned.fillsFirst)
      b.forRange(b.index(0), selector.rowSize,
                 [&](Val slot) { b.store(selector.start, buffer(), slot); });
    loop();
    Row contest(selector, point);
    b.forRange(b.index(0), selector.rowSize, [&](Val slot) {
      contest.offer(slot, b.load(buffer(), slot), b.boolean(true), /*comesInOrder=*/true);
    });
    contest.insertInto(chain);
  }

private:
  Val slot(const Point &point) { return point.evaluate(b, result.use().subscripts.back().expr); }

  Builder &b;
  Selector &selector;
  const ResultPlan &result;
  Chain chain;
};

Selector::Selector(Builder &b, const Plan &plan)
    : b(b), plan(plan), planned(*plan.results.front().as<assembly::Selected>()),
      selection(*plan.model->selection) {
  ir::KernelOp kernel = plan.model->kernels.front().op;
  start = kernel.getStart();
  rowSize = b(kernel.getShape().back());
  capacity = rowSize.min(Value(selection.op.getCount()));
  heap =
      allocateBuffer(b, b.getIndexType(), checkedProduct(b, capacity, b.index(wordsPerContender)));
  if (planned.row == RowKind::DenseBuffer)
    workspace.values = allocateBuffer(b, start.getType(), rowSize);
  else if (planned.row == RowKind::Workspace)
    workspace = Workspace::allocate(b, start.getType(), rowSize);
  if (!selection.epilogue)
    return;
  epiloguePlan.model = std::make_shared<NestModel>(Member::leading(selection.epilogue));
  for (const TensorUse &use : epiloguePlan.model->operands)
    epiloguePlan.operands.push_back({use});
  while (epiloguePlan.model->inputs[produced].tensor() != kernel)
    ++produced;
  epilogueOperands.emplace(b, epiloguePlan, produced);
}

void Selector::release() {
  freeBuffer(b, heap);
  if (planned.row == RowKind::DenseBuffer)
    freeBuffer(b, workspace.values);
  else if (planned.row == RowKind::Workspace)
    workspace.release(b);
}

void Selector::drain(Row &row, Val count) {
  auto take = [&](Val slot, Val isFilled) {
    row.offer(slot, b.select(isFilled, b.load(workspace.values, slot), start), isFilled,
              /*comesInOrder=*/selection.takesAll);
    b.store(b.zero(start.getType()), workspace.values, slot);
    b.store(b.boolean(false), workspace.filled, slot);
  };
  if (selection.takesAll)
    return b.forRange(b.index(0), rowSize,
                      [&](Val slot) { take(slot, b.load(workspace.filled, slot)); });
  Variable gap(b, b.index(0));
  auto isTaken = [&] {
    return b.guarded(
        *gap < count, [&] { return b.load(workspace.filled, *gap); }, b.boolean(false));
  };
  if (selection.op.getCountsAbsent())
    b.whileLoop(isTaken, [&] { gap.set(*gap + 1); });
  b.forRange(b.index(0), count,
             [&](Val number) { take(b.load(workspace.added, number), b.boolean(true)); });
  if (selection.op.getCountsAbsent())
    row.offerFill(*gap);
}

std::unique_ptr<ResultWriter> Selector::writerFor(Chain chain) {
  if (planned.row == RowKind::Nowhere)
    return std::make_unique<DirectWriter>(*this, chain);
  if (planned.row == RowKind::DenseBuffer)
    return std::make_unique<DenseRowWriter>(*this, chain);
  return workspaceWriter(b, plan, workspace, start, [this, chain](const Point &point, Val count) {
    Row row(*this, point);
    drain(row, count);
    row.insertInto(chain);
  });
}

} // namespace tenuis
