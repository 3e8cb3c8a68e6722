// The writers of sparse results, which learn their coordinates as the loops run.

#include "dialect/ElementTypes.h"
#include "dialect/SparseTensor.h"
#include "emit/Operands.h"
#include "emit/ResultWriter.h"
#include "emit/RuntimeCalls.h"
#include "plan/Folding.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tenuis {

using namespace mlir;

namespace {

/// The coordinates of every level but the last.
SmallVector<Value> rowCoordinates(Builder &b, const TensorUse &result, const Point &point,
                                  const Chain &chain) {
  SmallVector<Value> row;
  for (Level level : Level::range(0, result.encoding.lastLevel())) {
    Val coordinate = point.evaluate(b, result.levelSubscripts[level].expr);
    row.push_back(level == 0 ? coordinate - chain.firstCoordinate : coordinate);
  }
  return row;
}

ir::ReserveOp reserveRow(Builder &b, const Chain &chain, Val count) {
  auto type = cast<RankedTensorType>((*chain.tensor).getType());
  auto flat = [](Type element) { return MemRefType::get(ShapedType::kDynamic, element); };
  return b.make<ir::ReserveOp>(type, flat(sparse::encodingOf(type).getCoordinateType()),
                               flat(type.getElementType()), b.getIndexType(), *chain.tensor, count);
}

/// What the writers of sparse results share.
class SparseWriter : public ResultWriter {
public:
  SparseWriter(Builder &b, const Plan &plan, Value start)
      : b(b), plan(plan), result(plan.results.front().use()), start(start) {}

  Value initial(const Point &) override { return start; }

protected:
  Val coordinate(const Point &point, Level level) {
    return point.evaluate(b, result.levelSubscripts[level].expr);
  }

  void storeLastCoordinate(const Point &point, Value buffer, Val position) {
    Level last = result.encoding.lastLevel();
    Val value = coordinate(point, last);
    if (plan.results.front().checksCoordinates)
      requireWidth(b, value, result.encoding.coordinateWidth, IndexKind::Coordinate);
    b.storeIndex(value, buffer, position);
  }

  Builder &b;
  const Plan &plan;
  const TensorUse &result;
  Value start;
};

/// Inserts one element at a time.
class InsertingWriter : public SparseWriter {
public:
  InsertingWriter(Builder &b, const Plan &plan, Chain chain, Value start)
      : SparseWriter(b, plan, start), chain(chain) {}

  void store(const Point &point, Value element, Val isReached) override {
    b.ifThen(isReached, [&] {
      SmallVector<Val> coordinates = coordinatesOf(b, result, point);
      const LevelExpr &top = result.encoding.map[Level(0)];
      Val step = chain.firstCoordinate * (top.part == LevelExpr::Part::Block ? top.block : 1);
      coordinates[top.dimension] = coordinates[top.dimension] - step;
      chain.tensor.set(
          b.make<tensor::InsertOp>(element, *chain.tensor, llvm::to_vector_of<Value>(coordinates)));
    });
  }

private:
  Chain chain;
};

/// Reserves room for a row, writes its elements straight into the buffers, and appends them at
/// once.
class RowWriter : public SparseWriter {
public:
  RowWriter(Builder &b, const Plan &plan, Chain chain, Value start)
      : SparseWriter(b, plan, start), chain(chain), next(b, b.index(0)) {}

  void row(const Point &point, Val bound, Builder::Body loop) override {
    room = reserveRow(b, chain, bound);
    Val unused = *next;
    next.set(room.getStart());
    loop();
    chain.tensor.set(b.make<ir::AppendOp>(room.getType(0), room.getResult(),
                                          rowCoordinates(b, result, point, chain),
                                          *next - Value(room.getStart())));
    next.set(unused);
  }

  /// There is room for every visit, so an element that does not count is simply overwritten.
  void store(const Point &point, Value element, Val isReached) override {
    if (const Lanes &lanes = point.lanes; lanes.vectorOfCoordinates) {
      Type coordinate = room.getCoordinates().getType().getElementType();
      if (plan.results.front().filters) {
        Val kept = isReached & lanes.mask;
        lanes.storePacked(b, lanes.vectorOfCoordinates.to(coordinate), room.getCoordinates(), *next,
                          kept);
        lanes.storePacked(b, element, room.getValues(), *next, kept);
        return next.set(*next + b.fold<math::CtPopOp>(b.bitsOf(kept)).toIndex());
      }
      lanes.store(b, lanes.vectorOfCoordinates.to(coordinate), room.getCoordinates(), *next);
      lanes.store(b, element, room.getValues(), *next);
      return next.set(*next + lanes.used);
    }
    storeLastCoordinate(point, room.getCoordinates(), *next);
    b.store(element, room.getValues(), *next);
    next.set(*next + isReached.toIndex());
  }

private:
  Chain chain;
  ir::ReserveOp room;
  Variable next;
};

class WorkspaceWriter : public SparseWriter {
public:
  WorkspaceWriter(Builder &b, const Plan &plan, Workspace workspace, Value start, Drain drain)
      : SparseWriter(b, plan, start), workspace(workspace), drain(std::move(drain)),
        count(b, b.index(0)) {}

  void row(const Point &point, Val, Builder::Body loop) override {
    Val zero = *count;
    loop();
    drain(point, *count);
    count.set(zero);
  }

  Value sums() override { return workspace.values; }
  void withSum(const Point &point, function_ref<void(Val)> use) override {
    use(coordinate(point, result.encoding.lastLevel()));
  }

  Value initial(const Point &point) override {
    Val slot = coordinate(point, result.encoding.lastLevel());
    Value element = b.load(workspace.values, slot);
    return isZeroAttribute(constantOf(start))
               ? element
               : b.select(b.load(workspace.filled, slot), element, start);
  }

  /// Whether a slot is new is hard to predict, so it is listed always and counted only if so.
  void store(const Point &point, Value element, Val isReached) override {
    b.ifThen(isReached, [&] {
      Val slot = coordinate(point, result.encoding.lastLevel());
      Val isNew = ~b.load(workspace.filled, slot);
      b.store(element, workspace.values, slot);
      b.store(b.boolean(true), workspace.filled, slot);
      b.store(slot, workspace.added, *count);
      count.set(*count + isNew.toIndex());
    });
  }

private:
  Workspace workspace;
  Drain drain;
  Variable count;
};

class SortingWriter : public SparseWriter {
public:
  SortingWriter(Builder &b, const Plan &plan, Chain chain, Workspace list, Value start)
      : SparseWriter(b, plan, start), chain(chain), list(list), count(b, b.index(0)) {}

  void row(const Point &point, Val, Builder::Body loop) override {
    const ResultPlan &planned = plan.results.front();
    Val zero = *count;
    loop();
    Val bits =
        callRuntime(b, RUNTIME(tenuis_rt_sort_with_places), list.added, *count,
                    b.sizeOf(list.added), b.index(planned.as<assembly::SortedRows>()->vectorBits));
    ir::ReserveOp room = reserveRow(b, chain, *count);
    b.forRange(b.index(0), *count, [&](Val number) {
      Val key = b.load(list.added, number), slot = key >> bits,
          position = number + Value(room.getStart());
      if (planned.checksCoordinates)
        requireWidth(b, slot, result.encoding.coordinateWidth, IndexKind::Coordinate);
      b.storeIndex(slot, room.getCoordinates(), position);
      b.store(b.load(list.values, key - (slot << bits)), room.getValues(), position);
    });
    chain.tensor.set(b.make<ir::AppendOp>(room.getType(0), room.getResult(),
                                          rowCoordinates(b, result, point, chain), *count));
    count.set(zero);
  }

  void store(const Point &point, Value element, Val isReached) override {
    b.store(coordinate(point, result.encoding.lastLevel()), list.added, *count);
    b.store(element, list.values, *count);
    count.set(*count + isReached.toIndex());
  }

private:
  Chain chain;
  Workspace list;
  Variable count;
};

class RefillWriter : public SparseWriter {
public:
  RefillWriter(Builder &b, const Plan &plan, const LevelReader &matrix, Value table, Value start)
      : SparseWriter(b, plan, start), matrix(matrix), table(table) {}

  Value buffer() override { return matrix.values(); }

  void row(const Point &point, Val, Builder::Body loop) override {
    stored = matrix.children(Level(1), Span::at(coordinate(point, Level(0))));
    b.forRange(stored.begin, stored.end, [&](Val position) {
      b.storeIndex(position + 1, table, matrix.coordinateAt(Level(1), stored, position));
    });
    loop();
  }

  void withSum(const Point &point, function_ref<void(Val)> use) override {
    find(point);
    b.ifThen(isInside, [&] { use(end - 1); });
  }

  Value initial(const Point &point) override {
    find(point);
    return b.guarded(isInside, [&] { return b.load(matrix.values(), end - 1); }, start);
  }

  void store(const Point &, Value element, Val isReached) override {
    b.ifThen(isReached, [&] {
      b.ifThen(
          isInside, [&] { b.store(element, matrix.values(), end - 1); },
          [&] { callRuntime(b, RUNTIME(tenuis_try_outside_output)); });
    });
  }

private:
  void find(const Point &point) {
    // A slot that another row left holds a position outside this one.
    end = b.loadIndex(table, coordinate(point, Level(1)));
    isInside = (end > stored.begin) & (end <= stored.end);
  }

  const LevelReader &matrix;
  Value table;
  Span stored;
  Val end, isInside;
};

class CountingWriter : public SparseWriter {
public:
  CountingWriter(Builder &b, const Plan &plan, Value counts, const LevelReader *matrix, Value start)
      : SparseWriter(b, plan, start), counts(counts), matrix(matrix) {}

  void store(const Point &point, Value element, Val isReached) override {
    b.ifThen(isReached, [&] {
      Val row = coordinate(point, Level(0)), position = b.load(counts, row);
      b.store(position + 1, counts, row);
      if (!matrix)
        return;
      storeLastCoordinate(point, matrix->coordinates(Level(1)), position);
      b.store(element, matrix->values(), position);
    });
  }

  void prefetch(const Point &point) override {
    Val row = coordinate(point, Level(0));
    if (!matrix)
      return b.prefetch(counts, row);
    Val position = b.load(counts, row);
    b.prefetch(matrix->coordinates(Level(1)), position);
    b.prefetch(matrix->values(), position);
  }

private:
  Value counts;
  const LevelReader *matrix;
};

} // namespace

Workspace Workspace::allocate(Builder &b, Type element, Val size) {
  // Loops list a slot before they know whether it is new, so `added` has one to spare.
  return {allocateBuffer(b, element, size, /*zeroed=*/true),
          allocateBuffer(b, b.getI1Type(), size, /*zeroed=*/true),
          allocateBuffer(b, b.getIndexType(), size + 1)};
}

void Workspace::release(Builder &b) const {
  for (Value buffer : {values, filled})
    callRuntime(b, RUNTIME(tenuis_rt_free_cleared), b.make<ir::PointersOp>(buffer).getOwner(),
                b.sizeOf(buffer) * elementBytes(b, getElementTypeOrSelf(buffer)));
  freeBuffer(b, added);
}

std::unique_ptr<ResultWriter> refillWriter(Builder &b, const Plan &plan, const LevelReader &matrix,
                                           Value table, Value start) {
  return std::make_unique<RefillWriter>(b, plan, matrix, table, start);
}

std::unique_ptr<ResultWriter> appendWriter(Builder &b, const Plan &plan, Chain chain, Value start) {
  if (plan.results.front().rowLoop())
    return std::make_unique<RowWriter>(b, plan, chain, start);
  return std::make_unique<InsertingWriter>(b, plan, chain, start);
}

std::unique_ptr<ResultWriter> workspaceWriter(Builder &b, const Plan &plan, Workspace workspace,
                                              Value start, Drain drain) {
  return std::make_unique<WorkspaceWriter>(b, plan, workspace, start, std::move(drain));
}

std::unique_ptr<ResultWriter> sortingWriter(Builder &b, const Plan &plan, Chain chain,
                                            Workspace list, Value start) {
  return std::make_unique<SortingWriter>(b, plan, chain, list, start);
}

Drain compressInto(Builder &b, const Plan &plan, Chain chain, Workspace workspace) {
  return [&b, &plan, chain, workspace](const Point &point, Val count) {
    chain.tensor.set(b.make<sparse::CompressOp>(
        (*chain.tensor).getType(), workspace.values, workspace.filled, workspace.added, count,
        *chain.tensor, rowCoordinates(b, plan.results.front().use(), point, chain)));
  };
}

std::unique_ptr<ResultWriter> countingWriter(Builder &b, const Plan &plan, Value counts,
                                             const LevelReader *matrix, Value start) {
  return std::make_unique<CountingWriter>(b, plan, counts, matrix, start);
}

} // namespace tenuis
