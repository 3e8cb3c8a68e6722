// Sparse results that are built entry by entry: their storage, and how threads share the building.

#include "dialect/SparseTensor.h"
#include "emit/EmitNest.h"
#include "emit/LoopNest.h"
#include "emit/Partition.h"
#include "emit/RuntimeCalls.h"
#include "emit/ScalarBody.h"

#include "emit/Selector.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tenuis {

using namespace mlir;

namespace {

class SparseResult {
public:
  SparseResult(Builder &b, const Plan &plan, const Operands &operands)
      : b(b), plan(plan), planned(plan.results.front()), kernel(planned.kernel->op),
        operands(operands),
        type(plan.model->selection ? ir::TopOp(plan.model->selection->op).getType()
                                   : kernel.getType()),
        shape(kernel.getShape()), start(kernel.getStart()) {}

  Value run() {
    if (planned.as<assembly::Refilled>())
      return refilled();
    if (planned.as<assembly::Counted>())
      return counted();
    const auto *collecting = planned.as<assembly::Collected>();
    return collecting ? collected(*collecting) : inserted(type, /*combinesPieces=*/false);
  }

private:
  Value refilled() {
    Value result = createInRuntime(b, RUNTIME(tenuis_try_like_output), type, shape);
    LevelReader matrix(b, result);
    Partition(b, plan, operands).run([&](Partition::EachChunk eachChunk) {
      LoopNest nest(b, plan, operands);
      Value table =
          allocateBuffer(b, b.getIntegerType(matrix.encoding().positionWidth == 32 ? 32 : 64),
                         matrix.size(Level(1)), /*zeroed=*/true);
      eachChunk([&](const Chunk &chunk) {
        Span rows = chunk.coordinates.value_or(Span{b.index(0), matrix.size(Level(0))});
        Span entries = matrix.children(Level(1), rows);
        b.forRange(entries.begin, entries.end,
                   [&](Val position) { b.store(start, matrix.values(), position); });
        nest.emit(refillWriter(b, plan, matrix, table, start).get(), chunk);
      });
      freeBuffer(b, table);
      nest.release();
    });
    return result;
  }

  Value counted() {
    Val rows = operands.extent(plan.loops[1].variable);
    Partition partition(b, plan, operands, rows);
    Value counts = allocateBuffer(b, b.getIndexType(), rows * partition.chunks(), /*zeroed=*/true);
    auto pass = [&](const LevelReader *matrix) {
      runLoops(b, plan, operands, partition, [&](const Chunk &chunk, unsigned) {
        return countingWriter(b, plan, subBuffer(b, counts, chunk.number * rows, rows), matrix,
                              start);
      });
    };
    pass(nullptr);
    Value result = createInRuntime(b, RUNTIME(tenuis_try_from_counts), type, shape, counts,
                                   partition.chunks());
    LevelReader matrix(b, result);
    pass(&matrix);
    freeBuffer(b, counts);
    return result;
  }

  Value collected(const assembly::Collected &collecting) {
    using enum assembly::Collected::Combining;
    Value entries =
        inserted(type.cloneWithEncoding(sparse::EncodingAttr::get(b.getContext(), collecting.list)),
                 collecting.combining == EachPiece);
    if (collecting.combining == WholeList)
      entries = combineDuplicates(entries);
    return createFromGiven(b, RUNTIME(tenuis_try_assemble), type, shape, entries);
  }

  /// Sorts a list of entries, and replaces it by one with a single entry for each point.
  Value combineDuplicates(Value list) {
    callRuntime(b, RUNTIME(tenuis_try_sort_in_place), list);
    LevelReader sorted(b, list);
    const DimLevelMap &map = sorted.encoding().map;
    Val count = b.sizeOf(sorted.values());
    Variable tensor(b, emptySparse(b, cast<RankedTensorType>(list.getType()), shape, count));
    Variable next(b, b.index(0));
    b.whileLoop(
        [&] { return *next < count; },
        [&] {
          SmallVector<Value> point(map.dimensionRank());
          for (Level level : map.levels())
            point[map[level].dimension] = sorted.coordinateAt(level, {}, *next);
          auto isAtPoint = [&] {
            Val same = b.boolean(true);
            for (Level level : map.levels())
              same =
                  same & sorted.coordinateAt(level, {}, *next).equals(point[map[level].dimension]);
            return same;
          };
          Accumulator element(b, kernel, b.load(sorted.values(), *next), planned.sum.plainTerms);
          next.set(*next + 1);
          b.whileLoop([&] { return b.guarded(*next < count, isAtPoint, b.boolean(false)); },
                      [&] {
                        element.combine(b.load(sorted.values(), *next));
                        element.count(b.index(1));
                        next.set(*next + 1);
                      });
          tensor.set(b.make<tensor::InsertOp>(element.result(), *tensor, point));
        });
    b.make<bufferization::DeallocTensorOp>(list);
    return b.make<sparse::LoadOp>(*tensor, /*hasInserts=*/true);
  }

  /// The first level's coordinate where the outermost loop's variable has this value.
  Val firstLevelCoordinate(Val variable) {
    Point point = operands.origin();
    point.variables[plan.loops.front().variable] = variable;
    return point.evaluate(b, planned.use().levelSubscripts.front().expr);
  }

  /// A piece with a dense first level spans only its chunk, and counts from the chunk's start.
  std::pair<Value, Val> emptyPiece(RankedTensorType whole, std::optional<Span> chunk,
                                   Value expected) {
    Encoding encoding = sparse::encodingOf(whole).getFormat();
    if (!chunk || !encoding[Level(0)].isFull())
      return {emptySparse(b, whole, shape, expected), b.index(0)};
    const LevelExpr &top = encoding.map[Level(0)];
    Val first = firstLevelCoordinate(chunk->begin);
    SmallVector<Value> sizes = shape;
    sizes[top.dimension] = (firstLevelCoordinate(chunk->end) - first) * top.block;
    SmallVector<int64_t> known(whole.getShape());
    known[top.dimension] = ShapedType::kDynamic;
    return {emptySparse(b, whole.clone(known), sizes, expected), first};
  }

  /// What a thread needs to put a row together. It outlives the thread's pieces.
  struct RowMemory {
    Workspace workspace;
    std::unique_ptr<Selector> selector;
  };

  RowMemory allocateRowMemory() {
    Type element = type.getElementType();
    if (planned.as<assembly::ThroughWorkspace>())
      return {Workspace::allocate(b, element, lastLevelSize())};
    if (planned.as<assembly::SortedRows>())
      return {{.values = allocateBuffer(b, element, lastLevelSize() + 1),
               .added = allocateBuffer(b, b.getIndexType(), lastLevelSize() + 1)}};
    return {.selector = plan.model->selection ? std::make_unique<Selector>(b, plan) : nullptr};
  }

  std::unique_ptr<ResultWriter> writerFor(Chain chain, const RowMemory &memory) {
    if (planned.as<assembly::ThroughWorkspace>())
      return workspaceWriter(b, plan, memory.workspace, start,
                             compressInto(b, plan, chain, memory.workspace));
    if (planned.as<assembly::SortedRows>())
      return sortingWriter(b, plan, chain, memory.workspace, start);
    return memory.selector ? memory.selector->writerFor(chain)
                           : appendWriter(b, plan, chain, start);
  }

  void release(const RowMemory &memory) {
    if (planned.as<assembly::ThroughWorkspace>())
      memory.workspace.release(b);
    if (planned.as<assembly::SortedRows>())
      for (Value buffer : {memory.workspace.values, memory.workspace.added})
        freeBuffer(b, buffer);
    if (memory.selector)
      memory.selector->release();
  }

  /// Builds a tensor along an insertion chain, or with threads one chain for each chunk.
  Value inserted(RankedTensorType built, bool combinesPieces) {
    Partition partition(b, plan, operands);
    Value result, join, yield;
    Val expected;
    if (plan.threads) {
      yield = staticWord(b);
      Value guess = b.constant(b.getF64FloatAttr(planned.entriesPerUnit), b.getF64Type());
      Val total =
          callRuntime(b, RUNTIME(tenuis_rt_expected_entries), yield, partition.units(), guess);
      join = callRuntime(b, RUNTIME(tenuis_try_start_join), descriptorOf(b, built),
                         onStack(b, shape), partition.chunks(), total);
      expected = (total / partition.chunks() * 2).min(total);
    }
    partition.run([&](Partition::EachChunk eachChunk) {
      LoopNest nest(b, plan, operands);
      RowMemory memory = allocateRowMemory();
      eachChunk([&](const Chunk &chunk) {
        auto [empty, first] = emptyPiece(built, chunk.coordinates, expected);
        Variable tensor(b, empty);
        Chain chain{tensor, first};
        nest.emit(writerFor(chain, memory).get(), chunk);
        result = b.make<sparse::LoadOp>(*tensor, /*hasInserts=*/true);
        if (combinesPieces)
          result = combineDuplicates(result);
        if (join)
          giveToRuntime(b, RUNTIME(tenuis_try_add_piece), join, chunk.number, result);
      });
      release(memory);
      nest.release();
    });
    if (!join)
      return result;
    return b.make<ir::OpenOp>(
        built, callRuntime(b, RUNTIME(tenuis_try_end_join), join, yield, partition.units()),
        /*takes=*/true);
  }

  Val lastLevelSize() {
    const LevelExpr &last = planned.use().encoding.map[planned.use().encoding.lastLevel()];
    return last.part == LevelExpr::Part::Offset ? b.index(last.block)
                                                : b(shape[last.dimension]) / last.block;
  }

  Builder &b;
  const Plan &plan;
  const ResultPlan &planned;
  ir::KernelOp kernel;
  const Operands &operands;
  RankedTensorType type;
  SmallVector<Value> shape;
  Value start;
};

} // namespace

Value emitSparseResult(Builder &b, const Plan &plan, const Operands &operands) {
  return SparseResult(b, plan, operands).run();
}

} // namespace tenuis
